from gas.cli import main

main()
