# The gorge. One POKE switches the UDGs between the two sheets.

@show_gorge:
BORDER 0: PAPER 5: INK 0: BRIGHT 1: CLS
POKE @UDG+1,@tree_bank
LET t$="\{grass}\{grass}\{grass}\{grass}\{grass}\{grass}"
PRINT AT 10,0; INK 4;"\{tree}";AT 11,0;"\{tree.1}";AT 10,30; INK 2;"\{house}";AT 11,30; INK 7;"\{house.1}"
PRINT AT 12,0; PAPER 2; INK 4;t$;AT 12,26;t$
LET t$="\{rock}\{rock}\{rock}\{rock}\{rock}\{rock}"
FOR y=13 TO 21: PRINT AT y,0; PAPER 2; BRIGHT 0;t$;AT y,26;t$: NEXT y
LET t$="\{wave}\{wave}\{wave}\{wave}\{wave}": PRINT AT 18,6; PAPER 1; INK 7;t$;t$
LET t$="\{ripple}\{ripple}\{ripple}\{ripple}\{ripple}"
FOR y=19 TO 21: PRINT AT y,6; PAPER 1; INK 5;t$(1+(y=20) TO );t$;t$( TO y=20): NEXT y
POKE @UDG+1,@carrier_bank
RETURN

@show_game:
GO SUB @show_gorge
POKE @UDG+1,@tree_bank
PRINT INK 7;AT 1,3;"\{cloud}";AT 2,12;"\{cloud}";AT 1,20;"\{cloud}"; INK 6;AT 1,28;"\{sun}";AT 2,28;"\{sun.1}"
POKE @UDG+1,@carrier_bank
LET m$="SPACE or FIRE drops the girder": IF demo THEN LET m$="DEMO: press a key to stop it"
GO SUB @say

@show_score:
LET t$=STR$ score
PRINT AT 0,0; PAPER 0; INK 7;"SCORE ";t$;TAB 12;"SKILL ";skill;TAB 23;"RESCUES ";rescues
RETURN

# Shows m$ under the picture.
@say:
PRINT #1;AT 1,0; INK 6;TAB 16-LEN m$/2;m$;TAB 31;
RETURN
