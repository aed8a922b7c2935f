"""How diagnosis and sex are coded, in files and in mvtc."""

from typing import Final

ASD: Final = 1
CONTROL: Final = -1
FEMALE: Final = "F"
MALE: Final = "M"

DIAGNOSIS_NAMES: Final = {ASD: "ASD", CONTROL: "Control"}
SEX_NAMES: Final = {FEMALE: "Female", MALE: "Male"}

# Words mean the same in any table. Numbers do not, so only ABIDE's own columns may use them.
DIAGNOSIS_WORDS: Final = {
    **dict.fromkeys(["asd", "autism", "autistic"], ASD),
    **dict.fromkeys(["control", "td", "tdc", "tc", "hc", "nc"], CONTROL),
}
SEX_WORDS: Final = {"f": FEMALE, "female": FEMALE, "m": MALE, "male": MALE}
ABIDE_DIAGNOSIS_CODES: Final = {"1": ASD, "2": CONTROL}
ABIDE_SEX_CODES: Final = {"1": MALE, "2": FEMALE}
