from wilf.cli import main

main(prog_name="wilf")
