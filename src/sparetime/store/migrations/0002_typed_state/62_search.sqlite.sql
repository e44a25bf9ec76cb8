-- Which tasks hold each run of three letters. It keeps neither the text nor where in it they are.
CREATE VIRTUAL TABLE task_words USING fts5 (words, content = '', detail = none, tokenize = trigram);
