from modecast_device import main

main()
