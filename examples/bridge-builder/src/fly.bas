# The carrier and its girder.

# Shuttles to and fro until the girder is dropped, or a key stops the demo.
@fly:
POKE @delay,15-skill: LET quit=0: LET aim=gap
IF demo THEN LET aim=gap+(RND<.15)
@move:
LET x=x+dx: IF x=2 OR x=28 THEN LET dx=-dx
PRINT AT 3,x-2; INK 2;" \{carrier} ";AT 4,x-2; INK 0;" \{carrier.1} ";AT 5,x-1; INK 1;" \{girder} "
LET k=USR @tick
@decide:
IF demo THEN LET quit=k OR INKEY$<>"": LET k=quit OR x=aim
IF NOT k THEN GO TO @move
RETURN

# Hurries to the side for another.
@fetch:
POKE @delay,2
@hurry:
IF x=2 OR x=28 THEN RETURN
LET x=x+dx: IF x=2 OR x=28 THEN LET dx=-dx
PRINT AT 3,x-2; INK 2;" \{carrier} ";AT 4,x-2; INK 0;" \{carrier.1} "
LET k=USR @tick: GO TO @hurry

# The girder whistles down into its place, into the river, or on to whatever is in the way.
@drop:
POKE @delay,3
LET bottom=11+(x=gap)+6*(x>gap AND x<25)
FOR y=6 TO bottom
PRINT AT y-1,x;"  ";AT y,x; INK 1;"\{girder}": SOUND 0,10*y;1,0;8,11: LET k=USR @tick
NEXT y
SOUND 8,0;9,0;10,0
IF x=gap THEN SOUND 2,70;3,0;9,16;12,12;13,0: RETURN
PRINT AT bottom,x;"  ": SOUND 6,28;10,16;12,14;13,0
RETURN
