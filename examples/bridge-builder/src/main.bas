# Bridge Builder: drop each girder on the end of the bridge, and the walker gets home dry.
#
# The bridge is on row 12 and spans columns 6 to 25. `gap` is its first missing column, and
# `x` is the column of the girder that hangs under the carrier.

GO TO @start

# BASIC finds a line by searching from the top, so what must be quick comes first.
#include "fly.bas"
#include "music.bas"
#include "title.bas"
#include "scores.bas"
#include "walker.bas"
#include "scene.bas"

@start:
LET chosen=3
GO SUB @prepare_scores
GO SUB @prepare_sound

@menu:
GO SUB @title
RANDOMIZE
LET skill=chosen: IF demo THEN LET skill=7
LET score=0: LET rescues=3

@next_bridge:
GO SUB @show_game
LET gap=6: LET x=2: LET dx=1
PRINT AT 10,5;"\{walker}";AT 11,5;"\{walker.1}"

@next_girder:
GO SUB @fly
IF quit THEN GO TO @menu
GO SUB @drop
IF x=gap THEN GO SUB @extend: GO TO @judge
GO SUB @fall_in
IF rescues=0 THEN GO TO @game_over
GO SUB @rescue

@judge:
IF gap<26 THEN GO SUB @fetch: GO TO @next_girder
GO SUB @walk_home
IF demo THEN GO TO @menu
LET skill=skill+(skill<10)
GO TO @next_bridge

@game_over:
GO SUB @sink
PRINT AT 7,10; PAPER 2; INK 7;" GAME  OVER "
LET t$="G-F-E-D-C-----": GO SUB @play_tune
IF NOT demo AND score>h(10) THEN GO SUB @enter_name
GO TO @menu
