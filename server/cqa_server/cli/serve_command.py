import click


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on; 0 picks a free one. By default the last one served, or 8642.",
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def command(port: int | None, no_open: bool) -> None:
    """Serve badges to the extension, and the moderator queue.

    Listens on this machine only, and prints a link that opens the queue, signed in.
    """
    from cqa_engine.home import Home
    from cqa_server.serving import serve

    serve(Home.default(), port, open_browser=not no_open, ready=click.echo)
