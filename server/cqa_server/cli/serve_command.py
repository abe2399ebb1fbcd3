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
    from cqa_server.guards import SIGN_IN
    from cqa_server.pairing import last_port, paired_folder, remember_port
    from cqa_server.services import Services
    from cqa_server.serving import LOOPBACK, listen

    home = Home.default()
    services = Services(home)
    server = listen(services, last_port(home) if port is None else port)
    remember_port(home, server.port)
    paired_folder(home)
    click.echo(f"http://{LOOPBACK}:{server.port}/?key={services.credentials.key(SIGN_IN)}")
    server.serve_forever()
