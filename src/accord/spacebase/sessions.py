"""Station tokens. The key is the credential; a token is a cache that the processes of one home share."""

from pydantic import Field, ValidationError

from accord.config.private import write_private
from accord.domain.base import Model
from accord.spacebase.addresses import file_of
from accord.spacebase.errors import NoReply, NotMember
from accord.spacebase.keys import StationKey, key_file
from accord.spacebase.locks import held
from accord.spacebase.results import Address
from accord.spacebase.wire import Reply, Wire


class Session(Model):
    station_token: str = Field(pattern=r"^[!-~]+$", repr=False)
    principal_id: str = Field(pattern=r"^[!-~]+$")


def stored_session(address: Address) -> Session | None:
    try:
        return Session.model_validate_json(file_of(address, "token").read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def store_session(address: Address, reply: Reply) -> Session:
    """Keep the token from the reply to a signup or a renewal."""
    try:
        session = Session.model_validate_json(reply.accepted())
    except ValidationError:
        raise NoReply("The station's reply holds no token.") from None
    write_private(file_of(address, "token"), session.model_dump_json().encode())
    return session


async def renew(wire: Wire, key: StationKey, address: Address, stale: Session | None) -> Session:
    """A token newer than `stale`: another process's if there is one, since a renewal would cancel it."""
    async with held(file_of(address, "lock")):
        if (stored := stored_session(address)) and stored != stale:
            return stored
        path = f"/spaces/{address.space_id}/continue"
        reply = await wire.request("POST", path, headers={"DPoP": key.proof("POST", wire.origin + path)})
        if reply.status == 401 and reply.complaint == "Unknown principal binding":
            raise NotMember(
                f"The private key in {key_file()} is not enrolled in {address.space_id}, and a token cannot "
                "post without the key that it was issued to. `accord join` gives you a space to post in."
            )
        if reply.status == 404:
            raise NotMember(f"There is no space {address.space_id} at {address.station}.")
        return store_session(address, reply)
