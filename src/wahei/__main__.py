from wahei.cli.main import main

main(prog_name="wahei")
