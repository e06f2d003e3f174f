"""Which station and which space a command means, and what is kept on disk for each."""

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from accord.config.home import config_dir
from accord.config.private import write_private
from accord.domain.errors import Refused
from accord.spacebase.results import Address

PUBLIC_STATION = "https://spacebase1.differ.ac"
COMMONS = "commons"
DEFAULT_PORTS = {"http": 80, "https": 443}
LOCAL = Address(station="local", space_id="mock-commons")


def file_of(address: Address, suffix: str) -> Path:
    name = hashlib.sha256(f"{address.station} {address.space_id}".encode()).hexdigest()[:24]
    return config_dir() / "spacebase" / f"{name}.{suffix}"


def url_origin(url: str) -> str:
    """The origin as the station spells it, since a proof must match the URL as a string."""
    try:
        parts = urlsplit(url.strip())
        host, port, default = parts.hostname or "", parts.port, DEFAULT_PORTS[parts.scheme]
    except (ValueError, KeyError):
        host = ""
    if not re.fullmatch(r"[a-z0-9._:-]+", host):
        raise Refused("A station's address must be a URL that starts with https:// or http://.")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, default) else f":{port}")


def checked_space_id(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,199}", text, re.ASCII):
        raise Refused("A space id is `commons` or `space-` and a UUID. `accord join` prints yours.")
    return text


def named_station(given: str | None = None) -> str:
    """The station given, else SPACEBASE_URL, else the one joined last, else the public one."""
    last = [address.station for address in _joined()[-1:]]
    return url_origin(given or variable("SPACEBASE_URL") or next(iter(last), PUBLIC_STATION))


def named_space(station: str, given: str | None = None) -> Address | None:
    """The space given, else SPACEBASE_SPACE_ID, else the one joined last on this station."""
    if space_id := (given or variable("SPACEBASE_SPACE_ID")).strip():
        return Address(station=station, space_id=checked_space_id(space_id))
    return next((address for address in reversed(_joined()) if address.station == station), None)


def current_address(space_id: str | None = None, *, mock: bool = False) -> Address:
    if mock:
        return Address(station=LOCAL.station, space_id=checked_space_id(space_id or LOCAL.space_id))
    if address := named_space(named_station(), space_id):
        return address
    if variable("SPACEBASE_STATION_TOKEN"):
        raise Refused(
            "SPACEBASE_STATION_TOKEN is set, but not SPACEBASE_SPACE_ID. The two together can read; "
            "posting also needs the private key that `accord join` makes."
        )
    raise Refused(
        "No space has been joined on this station. Run `accord join`, or use --mock for a local space."
    )


def remember(address: Address) -> None:
    """Make this the default space. Earlier ones stay listed, as their ids are needed to reach them again."""
    joined = [*(other for other in _joined() if other != address), address]
    write_private(_joined_path(), "".join(f"{each.station} {each.space_id}\n" for each in joined).encode())


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _joined() -> list[Address]:
    text = _joined_path().read_text("utf-8", "replace") if _joined_path().exists() else ""
    return [
        Address(station=s, space_id=i) for s, i in re.findall(r"^(http\S+) ([\w.-]+)$", text, re.MULTILINE)
    ]


def _joined_path() -> Path:
    return config_dir() / "spacebase" / "joined.txt"
