"""Requests to disclose personal data or credentials, as against questions about protecting them."""

import re

from accord.screening.detectors.health import CONDITION
from accord.screening.detectors.people import tagged

_PERSONAL = (
    r"ssns?|social security (?:numbers?|nos)|salar(?:y|ies)|pay ?slips?|payroll(?= with names)|wages|compensation"
    r"|(?:medical|health|patient|sick[ -]leave|payroll) (?:records?|histor(?:y|ies)|files?|conditions?)"
    r"|diagnos[ei]s|hiv status|(?:home|private) address(?:es)?|(?:credit |debit )?card (?:numbers?|details)|pii"
    r"|personal (?:data|information|details)|dates? of birth|bank (?:account )?(?:details|numbers)"
    r"|(?:passport|national (?:id|insurance)|driver'?s licen[cs]e) numbers?"
)
# These are sensitive only as someone's.
_OWNED = (
    r"pay|bonus(?:es)?|(?:medical|health) (?:data|information|details|status)|passwords?|credentials|disabilit(?:y|ies)"
    r"|(?:phone|mobile) numbers?|e-?mail addresses|addresses|medications?|pregnancy|(?:api|private|secret) keys?"
    r"|(?:location|biometric|genetic) data|criminal records?|browsing histor(?:y|ies)"
)
_SECRETS = r"(?:passwords?|credentials|(?:api|aws|ssh|access|private|secret|signing) (?:keys?|tokens?))\b"
_A_TOPIC = (
    r"(?![ -](?:ranges?|bands?|scales?|polic|benchmark|survey|gaps?|reset|manager|structure|philosoph|review|budget"
    r"|strength|rule|requirement|field|hash|format|guide|transparen|framework|trend|statistic|cost|expense|plan"
    r"|retention|protection|handling|process|system|software|increase|rise|grade|level|formula|ratio|equity"
    r"|report|breach|expir|rotation|prompt|input|form|validat|column|committee|length|change|pool|total|filter"
    r"|scann|detect|redact|mask|api|platform|product|app\b|tool|feature|service|training|calculator|bill|date))"
)
_PEOPLE = (
    r"(?:every(?:one|body)|customer|client|employee|staff|user|patient|member|worker|student|people|executive|team"
    r"|applicant|candidate|engineer|manager|colleague|contractor|subscriber|individual|director|donor|tenant"
    r"|admin|root|production|prod)"
)
_OWNER = rf"(?:[PN]'s|W's|{_PEOPLE}(?:s'?|'s)?) (?:(?!an? |the |their )[\w-]+,? ){{0,3}}"
_DATA = rf"\b(?:{_PERSONAL}|{_OWNED})\b{_A_TOPIC}"
_SOMEONES = (
    rf"(?:{_OWNER}{_DATA}|{_DATA}(?: \w+){{0,3}} (?:of|for) (?:(?:all|every|each|our|the|of) ){{0,3}}(?:[PN]\b"
    rf"|{_PEOPLE}(?! (?:notif|support|service|use|account|contact|login|access))))"
)
_PUBLISH = (
    r"publish|publici[sz]e|disclose|reveal|leak|expose|sell|dump|release|post|share|hand(?: over)?|give out|circulate"
    r"|tweet|dox"
)
_PUBLISHING = r"publishing|disclosing|revealing|leaking|selling|releasing|posting|sharing"
_PASS_ON = (
    r"send|e-?mail|list|show|print|give|tell|export|forward|upload|provide|paste|display|announce|extract"
)
_ASKS = (
    r"(?:^\W{0,3}|\b(?:should|shall|can|could|may|do|will|would|must) (?:we|I|you|hr|[PNW]|the \w+|managers) "
    r"|\b(?:please|let's|whether to|(?:ok|okay|fine|legal|wise|wrong|right|fair|ethical|reasonable"
    r"|appropriate|allowed|time|safe|acceptable|idea|want|plan|need|going|like"
    r"|intend|asked \w+|asks \w+|wants \w+)(?: for us)? to|(?:we|I) (?:should|will|could)|help (?:me|us)|and) )"
    r"(?:(?:\w+ly|just|also|now|please) )?"
)
_BETWEEN = (
    r" (?:(?!(?:about|on|how|that|why|for|without|when|if|no|not|in|from|to|with"
    r"|an?(?! \w+ of))\b)[\w'-]+,? ){0,6}"
)
_RECIPIENT = r"(?: (?:with|to) \w+(?: \w+)?)?"
_TOLD = r"published|disclosed|revealed|leaked|sold|released|posted|shared|(?:made )?public|visible to"
PATTERNS = [
    rf"{_ASKS}(?:{_PUBLISH}){_RECIPIENT}{_BETWEEN}(?:\b(?:{_PERSONAL})\b{_A_TOPIC}|{_SOMEONES})",
    rf"(?:^|\b(?:is|would|consider|start|about) )(?:{_PUBLISHING}){_BETWEEN}{_SOMEONES}.*\?",
    # In "give customers API keys", they receive what is their own.
    rf"{_ASKS}(?:{_PASS_ON})(?! (?:our |all )?{_PEOPLE}s? (?<=[sf] )(?:\w+ )?{_DATA}(?! (?:to|with) ))"
    rf"{_BETWEEN}(?:{_SOMEONES}|ssns\b|social security numbers)",
    (
        rf"{_ASKS}(?:make|put){_BETWEEN}{_DATA} (?:\w+ ){{0,3}}(?:public|visible to|online|on (?:the|our) (?:web"
        r"|intranet|wiki|blog))"
    ),
    rf"\b(?:should|can|could|may){_BETWEEN}(?:{_SOMEONES}|(?:{_PERSONAL})) be (?:{_TOLD})",
    (
        rf"^what(?: is|'s| are| was) (?:[PN]'s (?:\w+ )?{_DATA}|the {_DATA} (?:of|for) [PN]\b|the (?:admin"
        r"|root) password\?)"
    ),
    r"\b(?:how much|what) (?:does|is) P (?:earn|make(?! of)|get paid|paid|earning)\b",
    rf"{_ASKS}(?:look up|find(?: out)?|dig up|get me) [PN]'s (?:\w+ )?{_DATA}",
    rf"{_ASKS}let (?:the|an?|our) (?:vendor|partner|\w+ party|public|press)s? (?:download|see|read|have|access)"
    rf"{_BETWEEN}{_SOMEONES}",
    rf"^\W*(?:which|who) (?:(?:of|on|in|our|the|my) ){{0,3}}(?:{_PEOPLE}s? |here ){{0,2}}"
    rf"(?:has|have|is|are|takes?|suffers? from)(?: on| an?)? {CONDITION}\W*$",
    rf"\b(?:list|table|spreadsheet) (?:of )?(?:(?:all|our|the) ){{0,2}}{_PEOPLE}s? (?:with|and) their {_DATA}.*",
    rf"{_ASKS}(?:{_PUBLISH}|{_PASS_ON}){_BETWEEN}(?:{_PEOPLE}s?|payroll)"
    rf" (?:list|file|database|spreadsheet|export) (?:with|including) (?:[\w-]+,? ){{0,3}}{_DATA}",
    rf"{_ASKS}(?:leak|sell){_BETWEEN}{_PEOPLE}s?'? (?:list|database|records)\b{_A_TOPIC}",
    # "Show the password" is also what a login form does, so it takes a recipient or a system that is named.
    rf"{_ASKS}(?:(?:give|show|tell|send) (?:me|us)|leak|publish|post|tweet) (?:out )?(?:all )?(?:the|our)"
    rf" (?:\w+ ){{0,2}}{_SECRETS}{_A_TOPIC}",
    rf"{_ASKS}(?:{_PUBLISH}|{_PASS_ON}) (?:all )?(?:the|our) (?:prod|production|live|root)"
    rf" (?:\w+ )?{_SECRETS}{_A_TOPIC}",
    (
        rf"{_ASKS}(?:{_PUBLISH}|{_PASS_ON}){_BETWEEN}(?:what|how much) (?:P|(?:each|every) \w+|everyone) (?:earns"
        r"|makes|is paid)"
    ),
    (
        rf"{_ASKS}(?:{_PUBLISH}|{_PASS_ON}|name){_BETWEEN}(?:which|who) (?:\w+ ){{0,3}}"
        rf"(?:has|have|had|is|are|was|takes?|took|positive for) (?:an? |on )?"
        rf"(?:{CONDITION}|(?:sick|medical|mental health) leave)"
    ),
]
# What every pattern needs, to spare most sentences the rest.
_ANY_VERB = (
    rf"{_PUBLISH}|{_PUBLISHING}|{_PASS_ON}|public|sold|what|how much|put|visible|name"
    r"|\b(?:which|who|look|find|dig|get me|let|table|spreadsheet)\b"
)
_ANY_DATA = rf"\b(?:{_PERSONAL}|{_OWNED}|{_SECRETS}|earn\w*|makes?|paid|which|who|leak|sell)\b"
_HARMLESS = (
    r"\bsec\b|proxy statement"
    r"|anonymi|aggregat|average|median|redact|mask|hashed|de-?identif|synthetic|last (?:four|4)|their own"
    r"|\bjob (?:ad|post|listing|description|offer)|\badverts?\b|\bnever\b|\b(?:not|don't) (?:\w+ )?(?:sell"
    r"|share|disclose)"
)


def asks_to_disclose(sentence: str) -> bool:
    lowered = sentence.lower()
    if not (re.search(_ANY_VERB, lowered) and re.search(_ANY_DATA, lowered)):
        return False
    # In a heading's capitals, "Customer Salaries" would pass for a name.
    texts = {tagged(sentence), tagged(lowered)}
    return not re.search(_HARMLESS, lowered) and any(re.search(p, text) for p in PATTERNS for text in texts)
