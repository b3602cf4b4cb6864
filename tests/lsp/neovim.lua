-- Hovers the `sorry` of the open file, inserts the proof, saves it, undoes, and prints what it saw.
local function eventually(what, probe)
  assert(vim.wait(300000, probe, 100), "gave up waiting for " .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function drive()
  eventually("the server", function()
    return vim.lsp.get_clients({ bufnr = 0, name = "wilf" })[1] ~= nil
  end)
  local client = vim.lsp.get_clients({ name = "wilf" })[1]
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "-- typed in Neovim: 𝓝" })
  vim.cmd("write | let &undolevels = &undolevels")
  local before = text()
  vim.fn.search("sorry")

  local hover
  eventually("a proof", function()
    local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
    hover = client:request_sync("textDocument/hover", at, 60000).result.contents.value
    return not hover:find("still looking")
  end)

  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, "insert the checked proof")
    end,
  })
  eventually("the edit", function()
    return text() ~= before
  end)
  vim.cmd("write | undo")
  io.stdout:write(vim.json.encode({ hover = hover, undone = text() == before }))
end

local succeeded, reason = pcall(drive)
if not succeeded then
  io.stderr:write(tostring(reason))
end
vim.cmd(succeeded and "quitall!" or "cquit")
