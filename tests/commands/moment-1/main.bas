@wait: LET k$=INKEY$: IF k$="" THEN GO TO @wait
FOR i=1 TO 3: LET n=USR @advance: NEXT i
@show: PRINT AT 0,0;"old ";k$;" ";USR @current
GO TO @show
