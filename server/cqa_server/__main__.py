from cqa_server.cli import main

main(prog_name="cqa")
