from pathlib import Path

import click


@click.command()
@click.option(
    "--zip",
    "package",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value="cqa-assistant-extension.zip",
    metavar="[FILE]",
    help="Write a package for an add-on store instead. It holds no secret, and is paired in its popup.",
)
@click.option("--code", is_flag=True, help="Print the code that pairs such a package with this home. Keep it secret.")
def command(package: Path | None, code: bool) -> None:
    """Print the folder to load as a browser extension.

    The folder is already paired with your server, so do not share it.
    """
    from cqa_engine.home import Home
    from cqa_server.pairing import paired_folder, pairing_code, write_store_package

    if package:
        write_store_package(package)
        click.echo(package.absolute())
    if code:
        click.echo(pairing_code(Home.default()))
    if not (package or code):
        click.echo(paired_folder(Home.default()))
