from trainset.cli import main

main(prog_name="trainset")
