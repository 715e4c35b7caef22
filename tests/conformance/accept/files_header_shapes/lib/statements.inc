// Statements.
const int included = value(5);
note(__LINE__);
hop();
