# Joystick 1: FN steering() is -1 for up and 1 for down, and FN firing() is the button.
DEF FN steering()=(STICK (1,1)=2)-(STICK (1,1)=1)
DEF FN firing()=STICK (2,1)
