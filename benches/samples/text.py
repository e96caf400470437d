"""Made-up prose, code and command output, with the skewed word frequencies of the real kinds."""

import base64
import itertools
import random
import uuid

# Most frequent first. Made-up words follow them.
ENGLISH = (
    "the to a and of in is that for it with this on test not be file we as now error run so from when fix add "
    "should build change use if but all new check did failed why last time git commit cache request config token"
)
SYLLABLES = [start + vowel + end for start in "bcdfgklmnprstvz" for vowel in "aeiou" for end in ("", "n", "r", "l")]
VOCABULARY = 30_000
# The lines of one source file share a few names.
FILES, LINES_IN_A_FILE, NAMES_IN_A_FILE = 600, 100, 60
SENTENCES = 20_000

LINE_SHAPES = (
    "def {0}_{1}(self, {2}, {3}=None):",
    "    {0}_{1} = self.{2}.get({3}_id)",
    "    if not {0}.{1} or len({2}) > {number}:",
    '        raise {Name}Error("{1} {2} {3}")',
    "    return {Name}Result({1}={1}, {2}={3})",
    "    for {0} in self.{1}_{2}:",
    "    # {0} {1} {2} {3}",
    "from {0}.{1} import {Name}Handler",
    '    logger.debug("{0} {1} %s", {2})',
)


class Text:
    def __init__(self, seed: int = 1) -> None:
        self.random = random.Random(seed)
        made_up = ("".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 3))) for _ in range(VOCABULARY))
        self._words = [*ENGLISH.split(), *made_up]
        self._zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        # Drawing whole lines from pools is what makes gigabytes quick to write.
        self._code = [line for _ in range(FILES) for line in self._source_file()]
        self._sentences = [self.sentence() for _ in range(SENTENCES)]

    def words(self, count: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._zipf, k=count)

    def sentence(self) -> str:
        return " ".join(self.words(self.random.randint(6, 18))).capitalize() + "."

    def paragraph(self, sentences: int) -> str:
        return " ".join(self.random.choices(self._sentences, k=sentences))

    def code(self, lines: int) -> str:
        start = self.random.randrange(len(self._code) - lines)
        return "\n".join(self._code[start : start + lines])

    def path(self) -> str:
        return "src/{}/{}_{}.py".format(*self.words(3))

    def test_output(self) -> str:
        names = (f"tests/test_{word}.py::test_{self.token(3)} PASSED" for word in self.words(12))
        return "\n".join([*names, f"===== 12 passed in {self.random.random():.2f}s ====="])

    def token(self, size: int) -> str:
        """Random bytes in hexadecimal."""
        return self.random.randbytes(size).hex()

    def blob(self, size: int) -> str:
        """About `size` characters of base64, as in a signature or an image."""
        return base64.b64encode(self.random.randbytes(size * 3 // 4)).decode()

    def uuid(self) -> str:
        return str(uuid.UUID(bytes=self.random.randbytes(16), version=4))

    def _source_file(self) -> list[str]:
        names = self.words(NAMES_IN_A_FILE)
        return [self._code_line(self.random.choices(names, k=4)) for _ in range(LINES_IN_A_FILE)]

    def _code_line(self, words: list[str]) -> str:
        return self.random.choice(LINE_SHAPES).format(*words, Name=words[0].title(), number=self.random.randrange(999))
