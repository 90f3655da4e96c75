"""What two spellings of one name have in common."""

import re
import unicodedata

from graphwright.graph.names import fold

_FORMS = "inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|plc|gmbh|ag|sa|bv|nv|pty|oy|ab"
_TRIMMINGS = re.compile(rf"^(?:the (?=\w{{4}}|\w+ )|(?:dr|mr|mrs|ms|prof) (?=\w+ \w))|(?: (?:and )?(?:{_FORMS}))+$")


def name_key(name: str) -> str:
    """Acme, ACME Inc. and The Acme Corp have one key. C and C++ do not, nor do Mr Smith and Mrs Smith."""
    plain = re.sub(r"(?<!\d)\.|['’]|(?<=\d),(?=\d{3})", "", fold(name).replace("&", " and "))
    words = " ".join(re.findall(rf"(?:^-(?=\d))?[\w{_marks_in(plain)}]+(?:\.\d+)*[+#]*", plain))
    return _TRIMMINGS.sub("", words) or words or name


def _marks_in(text: str) -> str:
    """In many scripts they are the vowels, and `\\w` leaves them out."""
    return (
        "" if text.isascii() else "".join(sorted({each for each in text if unicodedata.category(each).startswith("M")}))
    )
