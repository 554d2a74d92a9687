"""One message to one target."""

from __future__ import annotations

from collections.abc import Mapping

from onplan.notify import desktop
from onplan.notify.message import Message, UndeliveredError
from onplan.notify.targets import Target


def deliver(target: Target, message: Message, env: Mapping[str, str]) -> None:
    """Raises `UndeliveredError`."""
    if not target.address:
        desktop.show(message, {**(target.session or {}), **env})
        return
    try:
        from onplan.notify import services
    except ModuleNotFoundError:
        raise UndeliveredError("onplan's 'notify' extra is not installed") from None
    services.send(target.address, message)
