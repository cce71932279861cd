# The screen.

@title:
BORDER 4: PAPER 4: INK 0: BRIGHT 0: CLS
PRINT AT 1,4;"█▀▄ █▀▄ ▀█▀ █▀▄ ▄▀▀ █▀▀"
PRINT TAB 4;"█▀▄ █▀▄  █  █ █ █ █ █▀ "
PRINT TAB 4;"▀▀  ▀ ▀ ▀▀▀ ▀▀   ▀▀ ▀▀▀"
LET c$="A"
FOR j=1 TO 4: LET suit=j: LET row=5: LET col=5+4*j: GO SUB @draw_card: NEXT j
PRINT AT 10,1;"All four hands are open. Name"'" a contract, then play each"'" hand's cards in turn."
PRINT AT 14,1; PAPER 0; INK 7;"SA H10 7D"; PAPER 4; INK 0;" play that card"
PRINT TAB 1; PAPER 0; INK 7;"Q        "; PAPER 4; INK 0;" follow suit with it"
PRINT TAB 1; PAPER 0; INK 7;"ENTER    "; PAPER 4; INK 0;" let the 2068 choose"
PRINT TAB 1; PAPER 0; INK 7;"R        "; PAPER 4; INK 0;" replay the deal"
PRINT TAB 1; PAPER 0; INK 7;"N        "; PAPER 4; INK 0;" new deal"
LET m$="Press a key to deal": GO SUB @say
PAUSE 0
RETURN

# A seat's name is lit while it is to play.
@show_name:
PRINT AT y(seat),x(seat); PAPER 1+5*lit; INK 7-7*lit; BRIGHT lit;n$(seat);" "
RETURN

@show_suit:
PRINT AT y(seat)+suit,x(seat); PAPER 7; BRIGHT 1; INK FN i(suit);s$(suit);h$(seat,suit, TO 9)
RETURN

@show_card:
LET row=u(seat): LET col=w(seat)
@draw_card:
LET t$=b$(4*suit-3 TO 4*suit)
PRINT PAPER 7; BRIGHT 1; INK FN i(suit);AT row,col;c$;" ";AT row+1,col;t$( TO 2);AT row+2,col;t$(3 TO )
RETURN

@clear_trick:
FOR i=6 TO 14: PRINT AT i,12;"        ": NEXT i
RETURN

@show_contract:
PRINT AT 0,0;"Contract";AT 2,0; PAPER 7; BRIGHT 1;" ";target-6;
IF trumps THEN PRINT PAPER 7; BRIGHT 1; INK FN i(trumps);s$(trumps);" "
IF NOT trumps THEN PRINT PAPER 7; BRIGHT 1;"NT "
PRINT AT 4,0;"by ";n$(declarer)
PRINT AT 17,0;"ENTER for";AT 18,0;"auto play";AT 17,23;"R replay";AT 18,23;"N redeal"
LET m$="Declarer needs "+STR$ target+" tricks"
GO TO @say

@show_tricks:
LET k=FN p(declarer,1)
PRINT AT 0,23;"Tricks";AT 2,23;"N-S ";(ours AND k)+(theirs AND NOT k)
PRINT AT 3,23;"E-W ";(theirs AND k)+(ours AND NOT k)
RETURN

# Shows m$ in the middle of the message line.
@say:
PRINT AT 21,0; PAPER 0; INK 6; BRIGHT 1;TAB 16-INT ((LEN m$+1)/2);m$;TAB 31;" "
RETURN
