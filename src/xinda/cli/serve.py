"""`xinda serve`"""

from pathlib import Path
from typing import Annotated

from typer import Option, get_app_dir

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.cli.messages import say
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.engine.search import DEFAULT_BEAM
from xinda.translator import count_cores


def serve(
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on. Any but loopback needs a key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 5000,
    data_dir: Annotated[
        Path | None,
        Option(metavar="DIR", help="For glossaries and uploads.  [default: in your home folder]"),
    ] = None,
    api_key: Annotated[
        str | None, Option(envvar="XINDA_API_KEY", metavar="KEY", help="What clients must send.")
    ] = None,
    glossaries: options.Glossaries = None,
    model: options.Model = None,
    beam: options.Beam = DEFAULT_BEAM,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Serve a web page, and the APIs of DeepL and LibreTranslate."""
    require_extra("server", "serving")

    from xinda.server.hosting import listen, run
    from xinda.server.service import Service, read_by_script
    from xinda.server.shared_model import SharedModel

    api_key = (api_key or "").strip() or None
    with listen(host, port, api_key) as socket:
        service = Service(
            SharedModel.open(ModelFolder(model or BUNDLED), threads or count_cores()),
            read_by_script(glossaries or (), encoding),
            beam,
            data_dir or Path(get_app_dir("xinda")),
        )
        run(service, socket, api_key, say)
