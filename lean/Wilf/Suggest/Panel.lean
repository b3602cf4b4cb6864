module

public meta import Lean.Widget.UserWidget

/-!
# The InfoView panel

A small table beside a suggestion: the plan of a proof and the state of each obligation, or a
counterexample. It is part of a message, so that `lake build` and editors without widgets show the
same rows as text.
-/

public meta section

namespace Wilf.Suggest

open Lean

/-- A named step of a proof, and whether it was closed. -/
structure Obligation where
  name : String
  closed : Bool
  deriving FromJson, ToJson

structure Panel where
  title : String
  /-- Labelled plain-text mathematics. -/
  rows : Array (String × String)
  obligations : Array Obligation
  deriving FromJson, ToJson

/-- Draws a `Panel`. React escapes every string, so a user's text stays text. -/
@[widget_module]
def panelWidget : Widget.Module where
  javascript := "
import { createElement as h } from 'react'

const colour = name => `var(--vscode-${name})`
const cell = { padding: '0.15em 0.8em 0.15em 0', verticalAlign: 'baseline' }
const label = { ...cell, whiteSpace: 'nowrap', color: colour('descriptionForeground') }
const mathematics = { ...cell, fontFamily: colour('editor-font-family'), whiteSpace: 'pre-wrap' }
const frame = {
  margin: '0.5em 0', padding: '0.4em 0.8em', whiteSpace: 'normal',
  fontFamily: colour('font-family'), background: colour('textBlockQuote-background'),
  borderLeft: `3px solid ${colour('textBlockQuote-border')}`,
}

const row = (name, content, key) =>
  h('tr', { key }, h('td', { style: label }, name), h('td', { style: mathematics }, content))

const obligation = ({ name, closed }, key) =>
  h('span', { key, title: closed ? 'closed' : 'open', style: { display: 'inline-block', marginRight: '1em' } },
    h('span', { style: { color: colour(closed ? 'testing-iconPassed' : 'editorWarning-foreground') } },
      closed ? '✓ ' : '○ '),
    name)

export default function ({ title, rows, obligations }) {
  return h('div', { className: 'wilf-panel', style: frame },
    h('strong', null, title),
    h('table', null, h('tbody', null,
      rows.map(([name, content], key) => row(name, content, key)),
      obligations.length > 0 && row('Obligations', obligations.map(obligation)))))
}"

def Panel.toText (panel : Panel) : String :=
  let states := panel.obligations.toList.map fun o => s!"{if o.closed then "✓" else "○"} {o.name}"
  let rows := panel.rows.toList ++ if states.isEmpty then [] else [("Obligations", "  ".intercalate states)]
  "\n".intercalate (panel.title :: rows.map fun (name, content) => s!"  {name}: {content}")

def Panel.toMessage (panel : Panel) : CoreM MessageData :=
  return .ofWidget (← Widget.WidgetInstance.ofHash panelWidget.javascriptHash (pure (toJson panel)))
    panel.toText

end Wilf.Suggest
