"""The browser composer's server. `create_app` is public."""

from atref._wording import needs

with needs("web"):
    from atref.web._app import create_app

__all__ = ["create_app"]
