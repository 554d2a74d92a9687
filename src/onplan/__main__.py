from onplan.cli.main import run

run()
