module

public import Wilf.Replay
public import Wilf.Suggest.Tactic
public import Wilf.Suggest.ClosedForm
public import Wilf.Audit.Command
