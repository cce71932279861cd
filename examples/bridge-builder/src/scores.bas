# The ten best scores are in h(), and their names in h$().

@prepare_scores:
DIM h(10): DIM h$(10,3): RESTORE @names
FOR i=1 TO 10: LET h(i)=(11-i)*(11-i)*5: READ h$(i): NEXT i
@names: DATA "OAK","ELM","ASH","FIR","YEW","BAY","BOX","FIG","GUM","IVY"
RETURN

@show_table:
FOR i=1 TO 10
LET t$=STR$ h(i)
PRINT AT 6+i,9; PAPER 7;TAB 11-(i=10);i;" ";h$(i);TAB 22-LEN t$;t$;" "
NEXT i
RETURN

# Makes room in the table, and takes three letters: up and down choose one, and FIRE keeps it.
@enter_name:
LET rank=10
@climb:
IF rank>1 THEN IF score>h(rank-1) THEN LET h(rank)=h(rank-1): LET h$(rank)=h$(rank-1): LET rank=rank-1: GO TO @climb
LET h(rank)=score: LET h$(rank)="A.."
GO SUB @show_gorge
PRINT AT 2,8; PAPER 2; INK 7;" A HIGH SCORE!! ";AT 4,8; PAPER 5; INK 0;"Enter your name."
GO SUB @show_table
LET m$="Up, down: letter  FIRE: next": GO SUB @say
LET p=1: LET letter=0: POKE @delay,5: GO SUB @tune_up

@show_letter:
LET h$(rank,p)=CHR$ (CODE "A"+letter): LET wait=0
PRINT AT 6+rank,13; PAPER 6;h$(rank);AT 6+rank,12+p; FLASH 1;h$(rank,p)
@choose:
IF USR @tick THEN GO TO @keep
GO SUB @read_stick

# A stick that is held repeats.
LET wait=wait+1: IF wait>3 THEN LET pushed=held
IF pushed=4 AND p>1 THEN LET p=p-1: LET letter=CODE h$(rank,p)-CODE "A": GO TO @show_letter
IF pushed<>1 AND pushed<>2 THEN GO TO @choose
LET letter=letter+(pushed=1)-(pushed=2): LET letter=letter-26*INT (letter/26)
GO TO @show_letter

@keep:
LET n$="G": GO SUB @note
IF p<3 THEN LET p=p+1: GO TO @show_letter
RETURN
