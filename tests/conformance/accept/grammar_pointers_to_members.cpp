// Both operands of .* and ->* may suspend, for data and for functions.
// order: open
#include "probe.hpp"
using namespace probe;

struct Account {
  int balance = 3, limit = 9;
  int add(int amount) { return balance += amount; }
  int peek(int amount) const& { return balance + amount; }
};
[[suspend]] Account* find(Account& account) { hop(); return &account; }
[[suspend]] int Account::* field(bool first) { return truth(first) ? &Account::balance : &Account::limit; }
[[suspend]] auto method() -> int (Account::*)(int) { hop(); return &Account::add; }
[[suspend]] int (Account::*reader())(int) const& { hop(); return &Account::peek; }

[[suspend]] void scenario() {
  Account account;
  find(account)->*field(true) += value(4);
  note(account.*field(false), " ", account.balance);
  note((find(account)->*method())(value(5)));
  int (Account::*call)(int) = method();
  int Account::*which = field(false);
  note((account.*call)(value(1)), " ", account.*which);
  note((Account{}.*reader())(value(2)));
}
