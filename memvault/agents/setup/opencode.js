// Connects OpenCode to memvault. `memvault install --agent opencode` rewrites this file.
import { execFile } from "node:child_process"

const [[program, ...args], environment] = LAUNCH
const TOOLS = { bash: "Bash", read: "Read", edit: "Edit", write: "Write" }

export const Memvault = async ({ client, directory }) => {
  const env = { ...environment, CLAUDE_PROJECT_DIR: directory }
  const briefed = new Map() // each session's state: "briefed" or "compacted"

  // Sends an event in Claude Code's form. A failure gives an empty reply.
  const hook = (name, session, fields) =>
    new Promise((resolve) => {
      const options = { cwd: directory, env: { ...process.env, ...env }, timeout: 20000, windowsHide: true }
      const child = execFile(program, [...args, "hook"], options, (_error, output) => {
        try {
          const { systemMessage, hookSpecificOutput = {} } = JSON.parse(output)
          if (systemMessage) client.tui.showToast({ body: { message: systemMessage, variant: "info" } }).catch(() => {})
          resolve(hookSpecificOutput)
        } catch {
          resolve({})
        }
      })
      const event = { agent: "opencode", hook_event_name: name, session_id: session, cwd: directory, ...fields }
      child.stdin.on("error", () => {}).end(JSON.stringify(event))
    })

  const call = (input, given) => ({
    tool_name: TOOLS[input.tool],
    tool_use_id: input.callID,
    tool_input: { command: given?.command, file_path: given?.filePath },
  })
  const early = new Map() // what was recalled before a call, to be given with its result

  return {
    config: async (config) => {
      config.mcp = { memvault: { type: "local", command: [program, ...args, "mcp"], environment: env }, ...config.mcp }
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") briefed.set(event.properties.sessionID, "compacted")
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const replies = []
      if (briefed.get(sessionID) !== "briefed") {
        replies.push(await hook("SessionStart", sessionID, { source: briefed.has(sessionID) ? "compact" : "resume" }))
        briefed.set(sessionID, "briefed")
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      replies.push(await hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") }))
      const text = replies.flatMap((reply) => reply.additionalContext ?? []).join("\n")
      const id = `prt_${message.id.slice(4)}memvault`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async (input, output) => {
      if (input.tool !== "bash") return
      const reply = await hook("PreToolUse", input.sessionID, call(input, output.args))
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
      if (reply.additionalContext) early.set(input.callID, reply.additionalContext)
    },
    "tool.execute.after": async (input, output) => {
      if (!(input.tool in TOOLS)) return
      const [name, result] = output.metadata?.exit
        ? ["PostToolUseFailure", { error: output.output }]
        : ["PostToolUse", { tool_response: { stdout: input.tool === "bash" ? output.output : "" } }]
      const reply = await hook(name, input.sessionID, { ...call(input, input.args), ...result })
      output.output = [output.output, early.get(input.callID), reply.additionalContext].filter(Boolean).join("\n\n")
      early.delete(input.callID)
    },
  }
}
