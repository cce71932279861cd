# Line numbers are optional. Label a line with `@name:` and jump with `GOTO @name`.
CLS
PRINT "HELLO"
