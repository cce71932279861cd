# A Kempston joystick: FN j() is -1 for up and 1 for down, and FN f() is the fire button.
DEF FN j()=(IN 31=4)-(IN 31=8)
DEF FN f()=IN 31=16
