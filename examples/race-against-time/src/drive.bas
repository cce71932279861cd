# Drives until the car crosses the line, hits something or runs out of time.

@drive:
POKE @FRAMES,0

# FRAMES counts up `hertz` times a second, and each whole second is taken off it.
@steer:
IF PEEK @FRAMES>=hertz THEN GO SUB @second: IF NOT left THEN RETURN
LET j=FN j()
IF INKEY$<>"" THEN LET k$=INKEY$: LET j=(k$="q")+2*(k$="a")+4*(k$="o")+8*(k$="p")
IF NOT j THEN GO TO @steer

# A diagonal goes nowhere. The kerbs stop the car, and do it no harm.
LET ny=y+v(j): LET nx=x+h(j): IF v(j)=h(j) OR nx<1 OR nx>30 OR ny>20 THEN GO TO @steer
LET ahead=ATTR (ny,nx): PRINT AT ny,nx; INK 5;c$(j);AT y,x; INK under-64;" "
LET y=ny: LET x=nx: LET under=ahead: GO SUB @engine
IF under>=route AND y>1 THEN GO TO @steer
RETURN

@second:
POKE @FRAMES,PEEK @FRAMES-hertz: LET left=left-1

# The bar loses a block each second, and turns red for the last five.
@show_time:
PRINT AT 21,5;" " AND left<10;left;" "; INK 4-2*(left<6);g$( TO left);TAB 29
RETURN
