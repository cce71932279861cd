# Line numbers are optional. Label a line with `@name:` and jump with `GO TO @name`.
CLS
PRINT "Hello!"
