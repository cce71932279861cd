# Joystick 1: FN j() is -1 for up and 1 for down, and FN f() is the fire button.
DEF FN j()=(STICK (1,1)=2)-(STICK (1,1)=1)
DEF FN f()=STICK (2,1)
