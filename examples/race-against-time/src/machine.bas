# All that differs between the TS2068 and the Spectrum: the clock, the joystick and the sound.
# FN j() is the joystick as 1 up, 2 down, 4 left or 8 right, and FN f() is its button.

#if 2068

DEF FN j()=STICK (1,1)
DEF FN f()=STICK (2,1)

# Register 7 turns on tone A for the engine and noise B for crashes. Its bit 6 must stay clear,
# or the sound chip stops reading the joysticks.
@prepare_machine:
LET hertz=60: SOUND 7,BIN 00101110;6,24;12,30
RETURN

# The engine rises as the car nears the flag.
@engine: SOUND 0,12*y;1,4;8,11: RETURN
@engine_off: SOUND 8,0: RETURN
@bang: SOUND 9,16;13,0: RETURN

#else

# A Kempston interface reads 8 up, 4 down, 2 left, 1 right and 16 fire.
DEF FN j()=FN k(IN 31 AND kempston)
DEF FN k(p)=(p=8)+2*(p=4)+4*(p=2)+8*(p=1)
DEF FN f()=kempston AND IN 31=16

# With no interface the port reads whatever the display is fetching, which just after PAUSE is 255.
@prepare_machine:
LET hertz=50: PAUSE 1: LET kempston=IN 31<32
RETURN

@engine: BEEP .004,-y: RETURN
@engine_off: RETURN
@bang: FOR i=1 TO 12: BEEP .01,-10-RND*20: NEXT i: RETURN

#endif
