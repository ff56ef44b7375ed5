grammar Sums;
program : statement+ EOF;
statement : NAME '=' value ';' # assign | 'print' value ';' # print;
value : <assoc=right> value '^' value | value ('*' | '/') value | value ('+' | '-') value | '(' value ')' | NAME | NUMBER;
NAME : [\p{L}_]+;
NUMBER : [0-9]+ ('.' [0-9]+)?;
SPACE : [ \t\r\n]+ -> skip;
