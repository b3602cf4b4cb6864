/** API keys. They live in SecretStorage and reach the server in its environment only. */
import * as vscode from "vscode";

const KEYS = [
  { label: "Model endpoint", variable: "WILF_LLM__API_KEY" },
  { label: "Kimina server", variable: "WILF_KIMINA__API_KEY" },
];

export async function secretVariables(secrets: vscode.SecretStorage): Promise<NodeJS.ProcessEnv> {
  const variables: NodeJS.ProcessEnv = {};
  for (const { variable } of KEYS) {
    const key = await secrets.get(variable);
    if (key) variables[variable] = key;
  }
  return variables;
}

export async function askForKey(secrets: vscode.SecretStorage): Promise<void> {
  const service = await vscode.window.showQuickPick(KEYS, { title: "Whose API key?" });
  if (!service) return;
  const key = await vscode.window.showInputBox({
    title: `${service.label}: API key`,
    prompt: "Leave it empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key === undefined) return;
  await (key.trim() ? secrets.store(service.variable, key.trim()) : secrets.delete(service.variable));
}
