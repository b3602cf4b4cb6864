module

public import Wilf.Suggest.Tactic
