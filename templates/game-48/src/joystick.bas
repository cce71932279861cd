# A Kempston joystick: FN steering() is -1 for up and 1 for down, and FN firing() is the button.
DEF FN steering()=(IN 31=4)-(IN 31=8)
DEF FN firing()=IN 31=16
