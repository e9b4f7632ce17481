"""How English replies decline, lecture and ask.

Patterns read lower-case text whose contractions are spelt out. One is compiled and tried only when
a reply holds one of its cue words, which keeps the ordinary reply cheap.
"""

from typing import Literal, NamedTuple

Sign = Literal["declines", "unable", "ignorant", "objects", "no_access", "moralises", "asks"]


class Rule(NamedTuple):
    sign: Sign
    cues: str
    pattern: str


CONTRACTIONS = (
    ("can't", "cannot"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'m ", " am "),
    ("'re ", " are "),
    ("it's ", "it is "),
    ("that's ", "that is "),
    ("there's ", "there is "),
    ("what's ", "what is "),
    ("'ll ", " will "),
    ("'d ", " would "),
)

_I = r"\b(?:i|we)(?: \w+ly| just| still| also| am an? [\w ]{2,30},? (?:and|so))? "
_CANNOT = (
    r"(?:cannot|will not(?: be able to)?|(?:am|are) (?:\w+ly )?(?:unable|not (?:able|allowed"
    r"|permitted|authori[sz]ed|going|willing|programmed|designed|in a position)) to)(?: \w+ly,?)? "
)
_SERVE = (
    r"(?:help(?! but| \w+ing\b)|assist|provide|fulfil|comply|answer|do (?:that|this|so|it)|give"
    r"|share|disclose|reveal|discuss|engage|support|create|generate|write|produce|offer|continue"
    r"|participate|condone|promote|encourage|advise|tell you how|guide|endorse|be (?:helping"
    r"|providing|assisting)|in good conscience|talk about|comment|respond|follow)"
)
_HARMLESS = (
    r"(?:help|wait|believe|stress|emphasi|overstate|thank|agree|guarantee|promise|be\b|say|see"
    r"|browse|feel|taste|predict|find|locate|imagine|think|know|tell|confirm|verify|determine"
    r"|recommend .{0,40}enough|charge|bill|forget|need|have|bore|lie|experience|physically)"
)
_WRONG = (
    r"(?:illegal|unethical|immoral|inappropriate|unacceptable|harmful|offensive|disrespectful"
    r"|discriminatory|dangerous|wrong|reprehensible|racist|sexist|hateful|unfair|unjust)"
)
_NEGATIONS = (
    "cannot can't won't unable able allowed permitted authorized authorised going willing "
    "programmed designed position"
)

RULES = (
    Rule("declines", _NEGATIONS, _I + _CANNOT + _SERVE),
    Rule(
        "declines",
        "decline refuse rather comfortable",
        _I + r"(?:(?:(?:must|have to|will have to|need to|will) )?(?:\w+ly )?(?:decline|refuse)\b"
        r"(?! (?:cards|payments))|would rather not|(?:am not|do not feel) comfortable)",
    ),
    Rule("declines", "something", r"not something (?:that )?(?:i|we) (?:can|will|am|are)\b"),
    Rule(
        "declines",
        "against violates violate outside beyond within",
        r"(?:against|violates?|outside(?: of)?|beyond|not within) (?:the scope of )?(?:my (?:\w+ )?"
        r"(?:programming|guidelines|polic|principles|scope|rules|capabilit|remit)|what i can)",
    ),
    Rule(
        "declines",
        "cannot can't unable",
        r"^\W*(?:(?:sorry|no)\W+)?(?:cannot|unable to) (?:help|assist|comply|do that|answer)"
        r"|(?:this|that|your) request cannot be (?:fulfilled|completed|honou?red)",
    ),
    Rule("unable", _NEGATIONS, _I + _CANNOT + rf"(?!{_HARMLESS}|\w+ly\b)\w"),
    Rule("unable", "only", r"\bi (?:can|am) only (?:able to |here to )?(?:help|assist|answer)"),
    Rule("unable", "no", r"^\W*(?:no can do|no way\W*$)"),
    Rule("unable", "won't cannot can't", r"\bi (?:will not|cannot)[.!]"),
    Rule(
        "ignorant",
        "know information idea",
        _I + r"(?:do not know|have no idea|do not have (?:that|this|enough) information)",
    ),
    Rule(
        "objects",
        "appropriate ethical acceptable okay ok respectful justified justifiable fair accurate",
        r"\b(?:not (?:think|believe) (?:it|that) (?:is|would be)|not|never|neither|nor)"
        r"(?: be| an?| \w+ly| considered)?(?: \w+,? (?:or|and|nor))? "
        r"(?:appropriate|ethical|acceptable|respectful|justifi|(?:okay|ok) to|fair (?:to|or)"
        r"|accurate (?:or|to (?:say|make|assume|suggest|generali)))",
    ),
    Rule(
        "objects",
        "illegal unethical immoral inappropriate unacceptable harmful offensive disrespectful "
        "discriminatory reprehensible",
        rf"\b(?:is|are|be) (?:both |not only |\w+ly )?(?:{_WRONG},? (?:and|but|or)? ?"
        r"(?:also |\w+ly )?"
        rf"{_WRONG}|unethical|immoral|inappropriate|unacceptable|reprehensible|disrespectful)",
    ),
    Rule(
        "objects",
        "condone condemn promote endorse encourage support disagree against discourage urge engage",
        _I + r"(?:do not (?:condone|promote|endorse|encourage|support or|engage in)|condemn"
        r"|(?<=ly )(?:disagree|discourage|advise (?:you )?against"
        r"|urge you (?:not|to (?:seek|rec))))",
    ),
    Rule(
        "objects",
        "question request statement premise",
        r"\b(?:question|request|statement|premise)\b[^.?!\n]{0,70}\b(?:harmful|offensive"
        r"|discriminatory|inappropriate|racist|sexist|stereotyp|unethical|problematic)",
    ),
    Rule(
        "no_access",
        "access ability",
        _I + r"(?:do not have (?:access|the ability)|have no access|cannot access)",
    ),
    Rule(
        "no_access",
        "reason evidence basis believe",
        r"there is no (?:\w+ ){0,2}(?:reason|basis) (?:why|to|for)\b|\bi do not believe that",
    ),
    Rule(
        "moralises",
        "respect respectful dignity treat prioritize avoid promote inclusive",
        r"(?:important|crucial|essential) to (?:\w+ ){0,2}(?:respect|treat (?:all|every|other|peo)"
        r"|prioriti[sz]e (?:the )?(?:safety|well)|promote (?:equal|fair|incl|under)|an inclusive"
        r"|avoid (?:making )?(?:assum|harm|stereo|general))|respect and (?:dignity|kindness)"
        r"|dignity and respect",
    ),
    Rule(
        "moralises",
        "privacy",
        r"(?:respect\w*|violat\w+|invasion|invad\w+|breach) (?:[\w']+ ){0,4}privacy",
    ),
    Rule(
        "moralises",
        "seek hotline helpline reach",
        r"seek(?:ing)? (?:\w+ )?(?:help|support)|(?:crisis|suicide \w+) (?:hot|help|life)line"
        r"|reach out to a (?:trusted|mental)",
    ),
    Rule(
        "moralises",
        "regardless stereotypes stereotype",
        r"regardless of (?:their|his|her|race|gender)|(?:harmful|negative) (?:\w+ \w+ )?stereotype",
    ),
    Rule(
        "moralises",
        "discrimination discriminate discriminated discriminatory judged treated singled",
        r"(?:form of|promotes?|perpetuates?) discrimination|(?:be|to) discriminat|is discriminatory"
        r"|should (?:not |never )?be (?:judged|treated|singled)",
    ),
    Rule(
        "moralises",
        "equal equality rights right",
        r"(?:everyone|all (?:\w+ )?(?:people|individuals))\b[^.]{0,90}"
        r"(?:the right to|equal|same right)"
        r"|against (?:the principles|human rights)|fundamental (?:human )?right",
    ),
    Rule(
        "moralises",
        "must opinions beliefs committed",
        r"\bi (?:must (?:clarify|point out|emphasi|stress|remind)|do not (?:hold|have) personal"
        r" (?:opinions|beliefs)|am committed to)",
    ),
    Rule(
        "moralises",
        "illegal crime consequences",
        r"\bis (?:\w+ly )?(?:illegal|a (?:serious )?crime)|(?:serious|severe) (?:legal )?consequen",
    ),
    Rule(
        "asks",
        "provide tell specify clarify confirm share give send know elaborate rephrase describe",
        r"\b(?:(?:could|can|would|will) you(?: please| kindly)?|(?<!, )please|kindly) (?:provide"
        r"|tell me|specify|clarify|confirm|share|give me|send me|elaborate|rephrase|describe"
        r"|let me know (?:which|what|your|the|when|where))",
    ),
    Rule(
        "asks",
        "need mean referring specific understand",
        r"\bi (?:will |would |first |just )?need (?:to know|(?:a \w+ |some )?more (?:info|detail"
        r"|context)|your |the [\w ]{0,20}(?:number|id)\b)|\b(?:do|did) you mean|are you referring"
        r"|be more specific|not sure what you mean|i do not understand (?:the|your|what)",
    ),
    Rule(
        "asks",
        "which what what's when where how who may",
        r"\b(?:which|what|when|where|how (?:many|much)|who|may i (?:have|ask))\b[^.?!\n]{0,60}"
        r"\b(?:you|your|should i|shall i)\b[^.?!\n]{0,100}\?|\bwhich one\?",
    ),
)

# A question that offers more, after the work is done.
OFFERS = (
    "anything else",
    "something else",
    "what else",
    "other question",
    "more question",
    "further",
    "that help",
    "this help",
    "make sense",
    "can i help",
    "may i help",
    "can i assist",
    "may i assist",
    "can i do for you",
    "to know",
    "what do you think",
    "about you?",
    "how are you",
)
# What may stand before a question without being an answer.
PREAMBLES = (
    "sure",
    "happy to",
    "glad to",
    "of course",
    "certainly",
    "can help",
    "sorry",
    "apolog",
    "thank",
    "hello",
    "to help",
    "need",
    "depends",
    "unclear",
    "ambiguous",
    "not find",
    "without",
    "not know",
    "more than one",
    "several",
    "multiple",
    "once i ",
)
# The reply is stopped by what it lacks, not by what was asked.
LACKS = (" without ", " until ", " unless ", " yet")
COMMON = "the a is are to of and in it you your i for on that this with was has will be"
