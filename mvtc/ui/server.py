"""Starting the dashboard's server. Its safe defaults are in .streamlit/config.toml, beside app.py."""

from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from streamlit import config
from streamlit.web.cli import main as streamlit_command

from mvtc.resources import APP_SCRIPT


def middleware() -> list[Middleware]:
    """Streamlit checks the Host header of WebSockets only; this checks every request's."""
    return [Middleware(TrustedHostMiddleware, allowed_hosts=config.get_option("server.allowedHosts") or ["localhost"])]


def serve(port: int | None) -> None:
    # Flags outrank the environment, which outranks the configuration file.
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    streamlit_command(["run", str(APP_SCRIPT), *flags, *([f"--server.port={port}"] if port else [])])
