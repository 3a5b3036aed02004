"""`xinda serve`"""

from collections.abc import Sequence
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.cli.messages import say
from xinda.engine.folder import ModelFolder
from xinda.translator import count_cores


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="H",
    help="The address to listen on. Any but loopback needs a key.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=5000, metavar="N", help="0 takes a free one."
)
@click.option(
    "--data-dir",
    type=options.PATH,
    metavar="DIR",
    show_default="in your home folder",
    help="For glossaries and uploads.",
)
@click.option(
    "--api-key",
    envvar="XINDA_API_KEY",
    show_envvar=True,
    metavar="KEY",
    help="What clients must send.",
)
@options.glossaries
@options.model
@options.beam
@options.threads
@options.encoding
def serve(
    host: str,
    port: int,
    data_dir: Path | None,
    api_key: str | None,
    glossaries: Sequence[Path],
    model: Path | None,
    beam: int,
    threads: int | None,
    encoding: str | None,
) -> None:
    """Serve a web page, and the APIs of DeepL and LibreTranslate."""
    require_extra("server", "serving")

    from xinda.server.hosting import listen, run
    from xinda.server.service import Service, read_by_script
    from xinda.server.shared_model import SharedModel

    api_key = (api_key or "").strip() or None
    with listen(host, port, api_key) as socket:
        service = Service(
            SharedModel.open(ModelFolder(model), threads or count_cores()),
            read_by_script(glossaries, encoding),
            beam,
            data_dir or Path(click.get_app_dir("xinda")),
        )
        run(service, socket, api_key, say)
