-- A real client goes through a diagnostic, a completion and a rename, in a copy of the sample's levels.

-- ANCHOR: config
vim.lsp.config("vixen", {
    cmd = { "target/debug/skirmish", "lsp" },
    filetypes = { "ron" },
    root_markers = { "Cargo.toml" },
})
vim.lsp.enable("vixen")
-- ANCHOR_END: config

local function wait_for(what, condition)
    assert(vim.wait(60000, condition, 20), "this never came: " .. what)
end

local function has_line(buffer, text)
    return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true) ~= nil
end

vim.cmd("filetype on")
vim.cmd.edit("levels/props/shrine.ron")
local row = vim.fn.search('id: "Lamp"')
vim.api.nvim_buf_set_lines(0, row, row, true, { '(id: "é🦊", parent: "Lamp", components: {Ligh: ()}),' })
wait_for("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
assert(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1] == "Ligh")

local client = vim.lsp.get_clients({ name = "vixen" })[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.end_col })
local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
local items = client:request_sync("textDocument/completion", place, 60000).result.items
local light = vim.iter(items):find(function(item) return item.label == "Light" end)
vim.lsp.util.apply_text_edits({ light.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
wait_for("the end of the error", function()
    return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) == 0
end)

vim.fn.search('id: "L\\zsamp"')
vim.lsp.buf.rename("Lantern")
wait_for("the rename", function() return has_line(0, 'parent: "Lantern", components: {Light: ()}') end)
assert(has_line(vim.fn.bufnr("courtyard.ron"), '"Shrine/Lantern"'))
print("Neovim has had a diagnostic, a completion and a rename\n")
