"""Random values in the shapes of secrets, built at run time so that the repository holds none."""

import base64
import json
import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


class Fakes:
    """Seeded values that belong to no account."""

    def __init__(self, seed=0):
        self.random = random.Random(seed)

    def chars(self, count, alphabet=ALNUM):
        return "".join(self.random.choices(alphabet, k=count))

    def hex(self, count=32):
        return self.chars(count, HEX)

    def base64(self, size=30):
        return base64.b64encode(self.random.randbytes(size)).decode()

    def github(self):
        return "gh" + "p_" + self.chars(36)

    def password(self):
        return (
            self.chars(5, string.ascii_letters)
            + self.random.choice("!#%&*@^")
            + self.chars(2, "23456789")
            + self.chars(5)
        )

    def word(self):
        return self.random.choice(["sunshine", "swordfish", "dragon", "mango", "letmein", "Pineapple", "bluewhale"])

    def weak_password(self):
        words = self.random.sample(["amber", "falcon", "winter", "pepper", "tiger", "cobalt", "meadow"], 2)
        return self.random.choice([words[0].title() + words[1], words[0], "-".join(words)]) + self.chars(3, "123456789")

    def private_key(self, label="RSA"):
        edge = f"{label} PRIVATE KEY-----".lstrip()
        return "\n".join(
            [f"-----BEGIN {edge}", *(self.base64(48) for _ in range(6)), self.base64(7), f"-----END {edge}"]
        )

    def jwt(self):
        parts = [
            json.dumps({"alg": "RS256"}).encode(),
            json.dumps({"sub": self.chars(8)}).encode(),
            self.random.randbytes(64),
        ]
        return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)

    def vendor_keys(self):
        """One key of each shape, with the rule that should name it."""
        urlsafe = ALNUM + "-_"
        shapes = [
            ("anthropic-key", "sk-ant-api03-", 95, urlsafe),
            ("openai-key", "sk-proj-", 150, urlsafe),
            ("api-key", "sk-", 32, HEX),
            ("github-token", "ghs_", 36, ALNUM),
            ("github-token", "github_pat_", 82, ALNUM + "_"),
            ("gitlab-token", "glpat-", 20, urlsafe),
            ("aws-key-id", "ASIA", 16, string.ascii_uppercase + "234567"),
            ("alibaba-key-id", "LTAI", 20, ALNUM),
            ("tencent-key-id", "AKID", 32, ALNUM),
            ("google-key", "AIza", 35, urlsafe),
            ("slack-token", "xoxp-" + "1234567-" * 3, 32, HEX),
            ("stripe-key", "sk_live_", 24, ALNUM),
            ("npm-token", "npm_", 36, ALNUM),
            ("huggingface-token", "hf_", 34, string.ascii_letters),
            ("groq-key", "gsk_", 52, ALNUM),
            ("databricks-token", "dapi", 32, HEX),
            ("vault-token", "hvs.", 90, urlsafe),
            ("shopify-token", "shpat_", 32, HEX),
            ("twilio-key", "SK", 32, HEX),
            ("telegram-token", "581234567:AA", 33, urlsafe),
        ]
        keys = [(rule, prefix + self.chars(count, alphabet)) for rule, prefix, count, alphabet in shapes]
        return [*keys, ("jwt", self.jwt()), ("private-key", self.private_key())]


def fake_token(seed=0):
    """A key that the scanner finds wherever it stands."""
    return Fakes(seed).github()
