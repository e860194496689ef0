"""Keys that are known by their own shape, whatever stands around them."""

from memvault.secrets.rule import Rule, compiled
from memvault.secrets.values import is_filled_in, is_random

# A key starts a word, or follows an escape such as `\n` in JSON or `%3D` in a URL.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
_URLSAFE = r"[\w-]"
_BASE64 = "[A-Za-z0-9+/=]"


def _is_key(value: str) -> bool:
    """Blanks are looked for at the ends only: in the middle of a long key they turn up by chance."""
    return is_filled_in(value[:32]) and is_filled_in(value[-12:])


def _is_random_key(value: str) -> bool:
    """After a prefix that words have too, a key has a long unbroken part that isn't plain letters, or looks random."""
    unbroken = compiled(r"[A-Za-z0-9]{20,}").findall(value)
    mixed = any(not (part.isalpha() and part.islower()) for part in unbroken)
    return _is_key(value) and (mixed or is_random(value[-64:]))


def _vendor(name: str, prefixes: str, body: str, least: int, *, common: bool = False) -> Rule:
    """A key is one of `prefixes`, then `least` or more of `body`. After a `common` prefix it must look random too."""
    choices = "|".join(prefix.replace(".", r"\.") for prefix in prefixes.split())
    pattern = f"{_EDGE}(?:{choices}){body}{{{least},1000}}"
    return Rule(name, tuple(prefixes.lower().split()), pattern, _is_random_key if common else _is_key)


def _shape(name: str, triggers: str, pattern: str, reach: int = 0) -> Rule:
    return Rule(name, tuple(triggers.split()), pattern, _is_key, reach)


VENDOR_RULES = (
    _vendor("anthropic-key", "sk-ant-", _URLSAFE, 20, common=True),
    _vendor("openai-key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE, 20, common=True),
    _vendor("openrouter-key", "sk-or-v1-", _ALNUM, 32),
    _vendor("api-key", "sk-", _ALNUM, 20, common=True),  # OpenAI, DeepSeek, Moonshot, DashScope and their imitators
    _vendor("api-key", "sk-", _URLSAFE, 32, common=True),
    _vendor("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM, 30),
    _vendor("github-token", "github_pat_", r"\w", 36),
    _vendor("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat-", r"(?:[\w-]|\.(?=\w))", 20),
    _shape("aws-key-id", "akia asia", _EDGE + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _vendor("aws-bedrock-key", "ABSKQmVkcm9ja", _BASE64, 40),
    _vendor("alibaba-key-id", "LTAI", _ALNUM, 16),
    _vendor("tencent-key-id", "AKID", _ALNUM, 32),
    _vendor("volcengine-key-id", "AKLT", _ALNUM, 36),
    _vendor("google-key", "AIza", _URLSAFE, 35),
    _vendor("google-oauth", "GOCSPX- ya29.", r"(?:[\w-]|\.(?=\w))", 24),
    _vendor("google-oauth", "1//0", _URLSAFE, 40, common=True),
    _shape("azure-secret", "q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}", reach=40),
    _vendor("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", _URLSAFE, 20, common=True),
    _vendor("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM, 16),
    _vendor("stripe-webhook-secret", "whsec_", _BASE64, 24),
    _shape("sendgrid-key", "sg.", _EDGE + r"SG\.[\w-]{16,32}\.[\w-]{32,64}"),
    _vendor("brevo-key", "xkeysib-", _URLSAFE, 64),
    _shape("mailchimp-key", "-us", r"\b[0-9a-f]{32}-us\d{1,2}\b", reach=34),
    _vendor("npm-token", "npm_", _ALNUM, 32),
    _vendor("pypi-token", "pypi-AgE", _URLSAFE, 40),
    _vendor("rubygems-key", "rubygems_", _HEX, 48),
    _vendor("docker-token", "dckr_pat_ dckr_oat_", _URLSAFE, 24),
    _vendor("huggingface-token", "hf_", _ALNUM, 30, common=True),
    _vendor("groq-key", "gsk_", _ALNUM, 40),
    _vendor("xai-key", "xai-", _ALNUM, 40),
    _vendor("perplexity-key", "pplx-", _ALNUM, 40),
    _vendor("replicate-token", "r8_", _ALNUM, 36),
    _vendor("nvidia-key", "nvapi-", _URLSAFE, 40),
    _vendor("langsmith-key", "lsv2_", r"\w", 36),
    _vendor("pinecone-key", "pcsk_", r"\w", 40),
    _vendor("tavily-key", "tvly-", _URLSAFE, 30, common=True),
    _vendor("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _HEX, 48),
    _vendor("databricks-token", "dapi", _HEX, 32),
    _vendor("vault-token", "hvs. hvb.", _URLSAFE, 24, common=True),
    _vendor("doppler-token", "dp.pt. dp.st. dp.sa.", r"(?:[\w-]|\.(?=\w))", 40),
    _vendor("1password-token", "ops_eyJ", _BASE64, 40),
    _shape("terraform-token", ".atlasv1.", r"\.atlasv1\.([\w=-]{40,200})"),
    _vendor("pulumi-token", "pul-", _HEX, 40),
    _vendor("tailscale-key", "tskey-", _URLSAFE, 24, common=True),
    _vendor("heroku-key", "HRKU-", _URLSAFE, 36),
    _vendor("netlify-token", "nfp_", _ALNUM, 36),
    _vendor("fly-token", "fm2_ fo1_", r"[\w+/=-]", 40, common=True),
    _vendor("supabase-key", "sbp_ sb_secret_", _URLSAFE, 30, common=True),
    _vendor("planetscale-token", "pscale_", r"\w", 36, common=True),
    _vendor("shopify-token", "shpat_ shpss_ shpca_ shppa_", _ALNUM, 32),
    _vendor("square-token", "sq0atp- sq0csp-", _URLSAFE, 22),
    _vendor("atlassian-token", "ATATT3 ATCTT3", r"[\w=-]", 40),
    _vendor("linear-key", "lin_api_", _ALNUM, 32),
    _vendor("notion-token", "ntn_ secret_", _ALNUM, 40, common=True),
    _vendor("figma-token", "figd_", _URLSAFE, 36),
    _vendor("postman-key", "PMAK-", _URLSAFE, 50),
    _vendor("sentry-token", "sntrys_ sntryu_", r"[\w+/=]", 40),
    _vendor("grafana-token", "glsa_ glc_", r"[\w+/=]", 32, common=True),
    _vendor("newrelic-key", "NRAK-", _ALNUM, 27),
    _vendor("sonar-token", "squ_ sqp_ sqa_", _HEX, 40),
    _vendor("circleci-token", "CCIPAT_", r"\w", 40),
    _vendor("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]", 50),
    _shape("twilio-key", "sk", _EDGE + r"SK[0-9a-f]{32}\b"),
    _shape("mailgun-key", "key-", r"(?<![\w-])key-[0-9a-f]{32}\b"),
    _shape("telegram-token", ":aa", r"(?<!\d)\d{8,11}:AA[\w-]{30,40}", reach=44),
    _shape(
        "jwt",
        "eyj",
        r"(?:(?<![\w-])|(?<=\\n)|(?<=%[0-9A-F]{2}))eyJ[\w-]{8,4000}+\.[\w-]{0,16000}+(?:\.[\w-]{8,4000}+){1,3}",
    ),
    _shape("webhook-url", "hooks.slack.com/", r"hooks\.slack\.com/[a-z]{8,9}/([A-Z0-9/]{12,60}/\w{20,64})"),
    _shape("webhook-url", "/api/webhooks/", r"/api/webhooks/\d{15,22}/([\w-]{50,100})"),  # Discord
    _shape("webhook-url", "/bot/v2/hook/", r"/bot/v2/hook/([0-9a-f-]{36})"),  # Feishu
    _shape("webhook-url", "/webhook/send?key=", r"/webhook/send\?key=([0-9a-f-]{36})"),  # WeCom
    _shape("signed-url", "sig= signature=", r"(?<=[?&-])(?:sig|[Ss]ignature)=([\w%+/=]{40,700})"),
)
