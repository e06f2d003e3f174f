"""What differs between the providers, and how a spec becomes an address."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from accord.domain.errors import Refused
from accord.domain.workers import Access
from accord.workers.masking import embedded_secrets, mask_spec


@dataclass(frozen=True)
class Provider:
    keys: tuple[str, ...] = ()  # the variables that may hold its key
    default_model: str = ""  # for discovery, and as an example
    url_variable: str = ""
    url: str = ""
    path: str = ""  # added to the URL, unless that ends with it already
    seller: str = ""  # its name in the price data
    layer: str = "openai"  # the module of pydantic-ai that speaks to it
    free_page: str = "/models"  # tries the address and the key at no cost
    cloud: bool = False  # without a key it finds its cloud's own login, and it is never chosen unasked
    shows_schema: bool = True  # the model sees the schema, as well as being held to it
    # A server that enforces a schema as a grammar leaves the model no way to call a tool.
    schema_in: tuple[Access, ...] = ("text", "read", "write")

    @property
    def hosted(self) -> bool:
        """A login is required, and the provider's list prices apply."""
        return bool(self.seller)


PROVIDERS = {
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-5-6",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "/v1",
        seller="anthropic",
        layer="anthropic",
    ),
    "openai": Provider(
        ("OPENAI_API_KEY",), "gpt-6.2-sol", "OPENAI_BASE_URL", "https://api.openai.com/v1", seller="openai"
    ),
    "google": Provider(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-flash-latest",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        "/v1beta",
        seller="google",
        layer="google",
    ),
    "openrouter": Provider(
        ("OPENROUTER_API_KEY",),
        "anthropic/claude-sonnet-5.6",
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        seller="openrouter",
        free_page="/key",
        shows_schema=False,
        schema_in=("text", "read"),
    ),
    "azure": Provider(
        ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        "DEPLOYMENT",
        "AZURE_OPENAI_ENDPOINT",
        path="/openai/v1",
        seller="azure",
        cloud=True,
    ),
    # The SDKs of these two work out the address themselves. The one here is for the record.
    "bedrock": Provider(
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "global.anthropic.claude-sonnet-5-6",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        "https://bedrock-runtime.amazonaws.com",
        seller="aws",
        layer="bedrock",
        free_page="",
        cloud=True,
    ),
    "vertex": Provider(
        (),
        "gemini-flash-latest",
        "GOOGLE_VERTEX_BASE_URL",
        "https://aiplatform.googleapis.com",
        seller="google",
        layer="google",
        free_page="",
        cloud=True,
    ),
    "ollama": Provider(
        default_model="llama3.2",
        url_variable="OLLAMA_HOST",
        url="127.0.0.1",
        path="/v1",
        shows_schema=False,
        schema_in=("text",),
    ),
    "compat": Provider(
        ("ACCORD_COMPAT_API_KEY",),
        "MODEL@http://localhost:8080/v1",
        shows_schema=False,
        schema_in=("text", "read"),
    ),
}


@dataclass(frozen=True)
class Target:
    """One model at one address."""

    name: str  # the spec, masked
    kind: str
    model: str
    url: str  # without login and query
    key_variable: str
    key: str = field(repr=False)
    login: tuple[str, str] | None = field(repr=False)
    query: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.kind]

    @property
    def root(self) -> str:
        """The URL for an SDK that adds the version itself."""
        return self.url.removesuffix(self.provider.path)

    @property
    def shown_url(self) -> str:
        return mask_spec(self.url)

    @property
    def on_this_machine(self) -> bool:
        return bool(
            re.fullmatch(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0", urlsplit(self.url).hostname or "")
        )


def parse(spec: str) -> Target:
    kind, _, model = spec.partition(":")
    provider = PROVIDERS[kind]
    model, address, source = _split_compat(model) if kind == "compat" else (model.strip(), *_address(kind))
    if not re.fullmatch(r"\S{1,200}", model) or not model.isprintable():
        raise Refused(f"Name one model, as in {kind}:{provider.default_model}.")
    if "://" in model:
        raise Refused(f"A {kind}: worker takes no URL. Set {provider.url_variable}, or use compat:MODEL@URL.")
    parts = _checked(address, source)
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix(provider.path)
    # An Azure portal shows the endpoint with a deployment's path on it, and Google has an OpenAI-style one.
    path = (
        path.partition("/openai")[0]
        if kind == "azure"
        else path.removesuffix("/v1beta/openai" * (kind == "google"))
    )
    variable = key_variable(kind)
    key = os.environ.get(variable, "").strip()
    login = (unquote(parts.username or ""), unquote(parts.password or "")) if "@" in parts.netloc else None
    return Target(
        name=mask_spec(spec),
        kind=kind,
        model=model,
        url=f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}{provider.path}",
        key_variable=variable,
        key=key,
        login=login,
        query={} if kind == "azure" else dict(parse_qsl(parts.query)),
        secrets=(key, *embedded_secrets(address), *embedded_secrets(unquote(address))),
    )


def key_variable(kind: str) -> str:
    """The variable that holds this provider's key, or else the one that should."""
    names = PROVIDERS[kind].keys
    return next((name for name in names if os.environ.get(name, "").strip()), names[0] if names else "")


def _split_compat(rest: str) -> tuple[str, str, str]:
    # A model's name may hold an @, and so may a URL's login.
    if not (found := re.fullmatch(r"(?i)(.+?)@(https?://.*)", rest)):
        raise Refused("Write it as compat:MODEL@URL, as in compat:qwen3@http://localhost:8080/v1.")
    return found[1].strip(), found[2], "The URL of a compat: worker"


def _address(kind: str) -> tuple[str, str]:
    provider = PROVIDERS[kind]
    address = os.environ.get(provider.url_variable, "").strip() or provider.url
    if not address:
        raise Refused(
            f"Set {provider.url_variable}, as in https://NAME.openai.azure.com, for an {kind}: worker."
        )
    if kind == "ollama" and "://" not in address:  # Ollama's own reading of a bare host, or of `:port`
        host, slash, path = address.partition("/")
        host = f"127.0.0.1{host}" if host.startswith(":") else host
        address = f"http://{host}{'' if re.search(r':[0-9]+$', host) else ':11434'}{slash}{path}"
    return address, provider.url_variable


def _checked(address: str, source: str) -> SplitResult:
    try:
        parts = urlsplit(address)
        plain = address.isprintable() and " " not in address
        if (
            plain
            and parts.scheme in ("http", "https")
            and (parts.hostname or "").encode("idna")
            and parts.port != 0
        ):
            return parts
    except ValueError:
        pass
    raise Refused(f"{source} is not a valid http:// or https:// address.")
