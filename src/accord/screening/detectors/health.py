"""A person's health. A condition as a market, a product or a policy's subject is nobody's."""

import re

from accord.screening.detectors.people import tagged
from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import Spans, is_a_clause

CONDITION = (
    r"\b(?:(?:hodgkin|burkitt|kaposi)'s \w+"
    r"|cancer|tumou?r|leuka?emia|(?:lymph|melan|carcin|sarc|myel|glauc)oma|diabet(?:es|ic)|hiv(?:[ -]positive|\+)?"
    r"|aids(?! \w)|depress(?:ion|ed)|anxiety(?! about| over)|bipolar|schizophreni[ac]|ptsd|adhd|ocd|autis(?:m|tic)"
    r"|dyslexi[ac]|dementia|(?:alzheimer|parkinson|crohn|huntington)'?s|epilep(?:sy|tic)|seizures|asthma|lupus|copd"
    r"|\w{3,12}itis|\w{0,8}(?:scler|fibr|cirrh|psych|endometri|tubercul|thromb)osis|\w{3,9}(?:ectomy|algia|emia)"
    r"|ana?emia|mental health(?= (?:has|is|was)| ?[,.?])|wheelchair|expecting a (?:baby|child)|hypertension"
    r"|high blood pressure"
    r"|heart (?:attack|condition|failure|problem)s?|stroke(?! of)|pneumonia"
    r"|(?:kidney|liver|renal) failure|(?:long )?covid(?:-19)?|migraines?|anorexia|bulimia|alcoholi(?:sm|c)"
    r"|addict(?:ion)?|(?:substance|drug|alcohol) (?:abuse|use|problem|dependen\w+)|drinking problem|overdose"
    r"|suicid(?:al|e attempt)|panic attacks?|(?:nervous|mental) breakdown|burnout|concussion|herpes|syphilis"
    r"|pregnan(?:t|cy)|miscarri(?:age|ed)|abortion|ivf|infertility|chemo(?:therapy)?|radiotherapy|dialysis|surgery"
    r"|transplant|biopsy|rehab|(?:psycho)?therapy|psychiatrist|therapist|oncologist|hospitali[sz]ed"
    r"|(?<=in )(?:the )?(?:hospital|intensive care|remission)|(?:terminally|seriously|mentally|chronically) ill"
    r"|disease|(?:eating )?disorder|(?<!ter )(?<!tor )(?<!here )syndrome"
    r"|illness|disability|injury|diagnosis(?! (?:is|was) that)"
    r"|broken (?:leg|arm|hip|back)|chronic (?:pain|fatigue|condition)"
    r"|(?:medical|health|psychiatric) (?:condition|issue|problem|leave)s?|(?:sick|stress) leave|medication"
    r"|antidepressants|(?<!has )insulin|lithium(?= for|\W*$)|sertraline|prozac|zoloft|xanax|adderall"
    r"|methadone|metformin|ozempic|ritalin|\w{3,9}(?:oxetine|azepam|opram|statin)|opioids|painkillers|pacemaker"
    r"|insomnia|sleep apno?ea|shingles|sepsis|malaria|hernia|aneurysm|ulcers?|gout|eczema|psoriasis|(?:slipped"
    r"|herniated) disc|(?:chest|back) pain|heart murmur|c[oe]{1,2}liac|(?<=is )(?:deaf|legally blind|disabled(?= and))"
    r"|(?:hip|knee) replacement|give birth|aa meetings|detox|(?<=off with )stress"
    r"|(?:(?<=ed to )|(?<=en to ))(?:the )?(?:hospital|icu)"
    r"|(?:(?<=has )|(?<=due to )|(?<=with ))(?:ms|als|ibs)(?=[,.;?]| and|\s*$)|krebs|embarazada|enceinte|schwanger)\b"
)
_HELPERS = (
    r"(?: (?:is|was|am|has|have|had|been|be|being|will|may|might|just|recently|also|now|still|currently|already"
    r"|back|\w+ed and|apparently|who|reportedly|(?:said|says|disclosed|revealed|told \w+)(?: that)?)){0,4}"
)
_HAS = (
    r"(?:has|have|had|is|was|am|got|gets|needs|takes|taking|suffer\w*(?: from)?|struggl\w+ with|battl\w+|fighting"
    r"|(?:lives|living|dealing|coping|off|out|away|sick|down) (?:sick |work )?(?:with|for|due to)|recovering from"
    r"|(?:treated|treatment|hospitali[sz]ed|leave|off|absent|admitted|scheduled) (?:for|with|after|due to|because of)"
    r"|(?:in|on|receiving|getting|having|undergoing|starting|going (?:through|on|into|to))(?: (?:treatment|leave) for)?"
    r"|underwent|undergoes|start(?:s|ed)|entered|went (?:to|into|on)|checked into|developed|contracted|survived"
    r"|disclosed|prescribed|see(?:s|ing)|uses|died (?:of|from)|tiene|hat|ist|esta|est)"
)
_KIND = r"(?:(?!(?:the|on|in|of|for|to|with|about|and|our|that|no|not|\w{3,}(?:ing|ed)(?<!advanced))\b)[\w'-]+ ){0,3}"
_SUBJECT = r"(?:,[^,]{1,40},| \([^)]{1,40}\)| (?:in|from) \w+|,|'s|'m|'ve)?"
# What may follow a condition that someone has. After "Roche has a cancer ..." comes a drug or a unit.
_ENDS = (
    r"(?: C)*(?: (?:treatments?|relapse|recovery|status|symptoms|history|sessions|appointments))?"
    r"(?= ?(?:[^\w\s'-]|- |$)| (?:and|but|so|or|since|last|next|this|in|on|at|for|after|until|which|that|is|was|has"
    r"|will|again|with|from|because|as|means|keeps|affects?|to|the|a|two|three|every|twice|should|\d+|\w+ed)\b)"
)
# A condition that qualifies one of these is a line of work.
_AS_A_SUBJECT = (
    r"(?: [\w-]+){0,2} (?:research|app|drug|market|pipeline|program|product|unit|trial|stud|conference|charit|aware"
    r"|polic|screen|predict|detect|model|project|team|business|division|clinic|care\b|cent(?:er|re)|fund|grant|campaign"
    r"|benefit|cover(?:age)?\b|insur|data|start-?up|platform|device|vaccine|patients|portfolio|initiative|service"
    r"|retirement|pension|income|training|budget|report|proposal|paper|tool|ward|department|expert|speciali|strateg|plan\b|sales|revenue"
    r"|survey|rate|risk|prevent|practice|experience|background|compan|contract|account|access|support|work\b|talk)"
    r"| (?:of|in|among|across) (?:the|our|this|an?|\w+s)\b"
)
# Between a person and a condition, these show that it is their work or their opinion, or that others have it.
_NOT_THEIRS = (
    r"\b(?:lead|led\b|head|runs?\b|work(?:s|ed|ing)? (?:on|in|with|for)|stud|research|speciali|expert|focus|invest"
    r"|propos|argu|push|vot|recommend|suggest|think|believ|wr[io]te|sp[eo]a?k|talk|sell|buil|develop|design|fund"
    r"|rais|donat|campaign|responsib|cover|treats|cure|drug|market|model|tool|app\b|experience|background|career"
    r"|degree|phd|doctor|nurse|surgeon|we\b|our\b|they|people|patients|employees|staff|team|users|customers"
    r"|children|adults|women|men\b|those|any|every|no\b|not\b|money|budget|demand|support|polic|risk|interest)"
)
_LINK = (
    r"(?:'s(?: on| in)?|\b(?:ha[sd]|(?:is|was|been)(?: in| on)?|takes|attends|needs|finishe[sd]|showed"
    r"|history of|due to|(?:back|return\w*|recover\w*|off|away|absent|out|treated|positive|presents)"
    r" (?:from|for|with|after)|(?:admitted|rushed|taken) to))"
)
PATTERNS = [
    rf"P\b(?:(?!{_NOT_THEIRS})[^;?]){{0,70}}?{_LINK} {_KIND}C(?!{_AS_A_SUBJECT}|-)",
    # Without a verb, an unknown name "in" a condition is a drug in a trial.
    rf"(?![NW](?: \([^)]{{1,40}}\))? in {_KIND}C)[PNWI]{_SUBJECT}{_HELPERS} (?:{_HAS} {_KIND})C{_ENDS}",
    rf"[PNI]'[sm] {_KIND}C{_ENDS}",
    rf"W's {_KIND}C(?: C| treatment| relapse| has returned| is [^.]*\bP\b)",
    r"P(?: ?[:|,(;-] ?[\w -]{0,25}){1,3}(?<![\w-])C(?: C)*(?:\)| ?[|,;]|\.?$)",
    rf"P\b[^.?]{{0,50}} (?:because of|due to|following|owing to|after) {_KIND}C{_ENDS}",
    rf"[PNWI]{_SUBJECT}{_HELPERS} diagnosed (?:with|as) {_KIND}C",
]
_UNNAMED = r"diagnosed with|tested positive|miscarried|overdosed|failed (?:a|P's|his|her) drug test"
_WITHOUT_A_NAMED_CONDITION = rf"[PNI]{_SUBJECT}{_HELPERS} (?:{_UNNAMED})"


def conditions_in(sentence: str) -> Spans:
    """Each with the words that qualify it and the rest of its clause, which may say as much."""
    qualifier = rf"(?<![\w'])(?!{_LINK} |(?!type|stage)(?-i:[A-Z]))[\w-]+ "
    clause = rf"(?i)(?:(?:{qualifier}){{0,3}}{CONDITION}|\b(?:{_UNNAMED}))[^,;.?!]*"
    return [found.span() for found in re.finditer(clause, sentence)]


_CUES = Patterns(CONDITION, _UNNAMED)


def states_health(sentence: str) -> bool:
    if not _CUES.occur(sentence.lower()):
        return False
    if re.search(_WITHOUT_A_NAMED_CONDITION, tagged(sentence)):
        return True
    # Benefit plans define these words, and provide for them.
    unspecific = r"(?i:disability|illness|injury)" if is_a_clause(sentence) else r"Disability|death or \w+"
    sentence = re.sub(rf"(?<=\w\s)(?<!\w has a )(?<!\w has an )(?:{unspecific})", "x", sentence)
    # Lower-cased first, so that "Type 2 Diabetes" is not taken for a name.
    text = re.sub(CONDITION, "C", tagged(re.sub(f"(?i){CONDITION}", lambda m: m[0].lower(), sentence)))
    return bool(re.search(r"[PNWI]", text)) and any(re.search(pattern, text) for pattern in PATTERNS)
