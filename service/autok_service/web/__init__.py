"""The web page at `/`: a client of the public API, and nothing more."""

from autok_service.web.routes import router

__all__ = ["router"]
