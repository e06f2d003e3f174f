"""A person's pay. Ranges, averages, budgets and the pay of a role are nobody's."""

import re

from accord.screening.detectors.people import tagged
from accord.screening.detectors.text import Spans, is_a_clause

PAY = (
    r"salary|salaries|wages?|bonus|compensation|remuneration|severance|stipend|pay ?check|pay ?rise|comp|ote"
    r"|(?:base|gross|net|annual|monthly|total|take-home) pay|pay raise|(?:hourly|day|daily|pay) rate"
    r"|gehalt|salaire|salario|sueldo"
)
_CURRENCY = r"usd|eur|gbp|chf|cad|aud|inr|jpy|sek|nok|dkk|pln|dollars|euros?|pounds|rupees"
_MONEY = (
    rf"(?:[$£€¥₹]|\b(?:{_CURRENCY}|rs\.?)) ?\d[\d,.]{{0,15}}(?<![,.])(?: ?(?:k|m|mn|bn?|million|billion|lakhs?)\b)?"
    rf"|(?<![\w.,#-])(?:\d[\d,. ]{{0,12}}(?:k\b|[€£]|(?:{_CURRENCY}|thousand|grand|lakhs?|lpa)\b)"
    r"|\d{1,3}(?:[,.' ]\d{3}){1,3}\b|\d{5,7}\b)(?! (?:employees|people|users|staff|customers|units|rows))"
    r"|\b(?:hundred|\w{3,5}ty(?:[ -]\w{3,5})?) (?:thousand|grand)\b"
)
_NOBODYS = (
    r" (?:budget|range|band|bill|pool|cost|expense|scale|cap|survey|benchmark|spend|line|threshold|committee"
    r"|plan|scheme|policy|fund|claim|structure|floor|review|software|tool|for (?:all|each|every|the (?!y)|an? ))"
)
_OF_MANY = ["average", "median", "minimum", "maximum", "typical", "market", "mean", "referral", "living"]
_TYPICAL = "".join(f"(?<!{word} )" for word in _OF_MANY)
_PAY = rf"{_TYPICAL}\b(?:{PAY})\b(?!{_NOBODYS})"
_REPORTS = (
    r"\b(?:sa(?:id|ys)|propos|recommend|suggest|report|present|note[sd]|estimat|approv|argu|think|announc|forecast"
    r"|ask|whether|expect|revenue|cost|hire (?![PN])|wrote|told|budget|team|staff|everyone|employees"
    r"|department|role|position|total (?!comp))"
)
_GAP = rf"(?:(?!{_REPORTS})[^;?]){{0,60}}?"
_ABOUT = (
    r"(?:(?:about|around|over|under|nearly|roughly|only|just|almost|approximately|(?:more|less) than|~) ?)?"
)
_PERIOD = (
    r" ?(?:(?:a|an|per|/|each) ?(?:year|yr|annum|hour|hr|month|week|day)\b|annually|yearly|p\.?a\b|base\b)"
)
_NOT_WAGES = (
    r"(?!(?: [\w/]+){0,3}? (?:(?:in|of|from) (?:\w+ )?(?:revenue|sales|profit|interest|fees|arr|rent|savings)"
    r"|per (?!year|annum|hour|month|week|day)))"
)
_WHO = r"(?:,[^,]{1,40},| \([^)]{1,40}\))?(?:,? who)?(?: (?:now|currently|already|still|only|will|would))?"
# The amount stands alone, as it does not in "on $58k of budget" or "at 120,000 users".
_COMPLETE = rf"(?={_PERIOD}| ?(?:[^\w\s']|$)| (?:and|but|while|now|today|which|plus|after|since)\b)"
_NO_SALES = r"(?!.*\b(?:quota|target|sales|revenue|pipeline|bookings|budget))"
_EXTRAS = r"(?:plus|\+|and|with) (?:\w+ )?(?:equity|stock|rsus|benefits|commission)"
# M is an amount, and L one of a million or more, which an unknown name earns only if it is a firm's.
PATTERNS = [
    rf"[PNWI]'s (?:[\w-]+ ){{0,2}}{_PAY}{_GAP}[ML]",
    rf"[PN]'s (?!shall|will)(?:[\w-]+ )?(?:pay|raise|base|rate|commission)\b(?!{_NOBODYS}){_GAP}M",
    rf"P's (?:[\w-]+ )?(?:income|earnings|package)\b{_GAP}M",
    rf"[PN]\b{_GAP}(?:{_PAY}{_GAP}M|M (?:[\w-]+ )?{_PAY})",
    rf"[PNW]'s M (?:[\w-]+ )?{_PAY}",
    rf"(?:{_PAY}|(?<!will )(?<!shall )(?<!to )\b(?:pay|raise))(?: of M)? (?:of|for|to|de|von) [PN]\b(?!'s){_GAP}M",
    rf"(?:M (?:[\w-]+ )?(?:{_PAY}|raise)|{_PAY} of M) (?:for|to) [PN]\b(?!'s)",
    rf"[PNWI]{_WHO} (?:earn(?:s|ed)?|(?:is|was|am) earning|takes? home|gana|verdient|gagne) {_ABOUT}M{_NOT_WAGES}",
    rf"[PNI](?:{_WHO} (?:is|was|am|be|gets?|got)|'s|'m)(?: \w+)? paid (?:at )?{_ABOUT}M",
    rf"P{_WHO} (?:makes|is making|is on|(?:earn(?:s|ed)|is paid|was paid)) {_ABOUT}[ML]{_NOT_WAGES}",
    rf"[PNWI]{_WHO} (?:makes?|made|is on|gets?|receives?|(?:is|gets) paid) {_ABOUT}M{_NOT_WAGES}{_PERIOD}",
    rf"\b(?:pay|pays|paying|paid|offer\w*|hire|hiring|raise|bump) P (?:at |on |from |to )?{_ABOUT}M(?! (?:for|back))",
    rf"\b(?:pay|pays|paying|offer\w*|hire|hiring) N (?:at |on )?{_ABOUT}M{_PERIOD}(?<!month)(?! for)",
    r"\b(?:pay|pays|paying) W M ?(?:/|an |per )(?:hr|hour)",
    r"\b(?:raise|bump) [NW] (?:from|to) M",
    rf"[PN],?{_WHO} (?:start|join)(?:s|ed)? (?:at|on) M",
    rf"(?<![\w] )W makes {_ABOUT}M(?:[.,;?]|$)",
    rf"P{_WHO} made {_ABOUT}M (?:last year|in 20\d\d)",
    rf"[PN] (?:\w+ )?(?:over|under)paid{_GAP}M",
    r"M (?:job )?offer (?:that |to |for )?P\b|M offer (?:that )?N (?:received|got|has)|P's (?:job )?offer of M",
    rf"P earns {_GAP}M{_NOT_WAGES}",
    rf"M {_GAP}{_PAY} (?:for|of) [PN]\b(?!'s)",
    r"[PN] (?:\w+ ){0,3}an? (?:M raise|raise (?:of|to|from) M)",
    rf"^\W*P ?[:|,(-]{_GAP}M{_PERIOD}",
    rf"P{_WHO} (?:pull(?:s|ed)? (?:in|down)|brings? home|took home|clears|cleared|nets) {_ABOUT}M{_NOT_WAGES}",
    rf"P(?:'s|{_WHO} (?:is|was|sits))(?: \w+ly| now| still)? (?:on|at) {_ABOUT}M{_COMPLETE}{_NO_SALES}",
    rf"P\b{_GAP}(?:M (?:base|ctc|tc)\b|[,/|(:-] ?(?:base|ctc|tc):? M|\b(?:gets?|offered|at|on) M {_EXTRAS})",
    r"P \((?:[\w ]{1,30}, )?M\) (?:has|wants|is|asked)",
    rf"\b(?:owe|pay|paid|offer\w*) P M (?:in|as) (?:\w+ )?{_PAY}|\bcounter\w* (?:at|with) M (?:to keep|for) P\b",
    rf"\b(?:move|moving|take|bring|put) P (?:up |down )?(?:from M )?(?:to|on) M{_COMPLETE}",
    rf"M (?:\w+ ){{1,4}}(?:pay|paying|offer(?:ed|ing)?) P{_COMPLETE}",
]


def states_pay(sentence: str) -> bool:
    if not re.search(r"[$£€¥₹]|\d[\d,.' ]{3}|\d ?(?:[kK]\b|[A-Za-z]{3})|thousand|grand", sentence):
        return False
    text = re.sub(_MONEY, _tag_amount, tagged(sentence))
    if (
        is_a_clause(sentence) and "salary" not in text
    ):  # where a lone capitalised word is a party or a defined term
        text = text.replace("W", "x")
    if not (re.search(r"[ML]", text) and re.search(r"[PNWI]", text)):
        return False
    return any(re.search(pattern, text) for pattern in PATTERNS)


def amounts_in(sentence: str) -> Spans:
    return [amount.span() for amount in re.finditer(f"(?i){_MONEY}", sentence)]


def _tag_amount(match: re.Match[str]) -> str:
    return "L" if re.search(r"\d ?(?:m|mn|bn?|million|billion)$", match[0]) else "M"
