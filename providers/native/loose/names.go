package loose

import (
	"errors"
	"strings"
)

// These are the names that Claude Code, Codex, Gemini CLI, Copilot, opencode, Pi, Cursor and Cline use,
// and those that models make of them.

// ourTool returns the name of our tool for another agent's, or "".
func ourTool(name string, args *object) (string, error) {
	switch {
	case among(name, "str_replace_editor str_replace_based_edit_tool text_editor"):
		return editorCommand(args)
	case among(name, "ls list list_dir list_directory list_files"):
		return "glob", listFolder(args)
	case among(name, "kill_shell kill_bash stop_bash task_stop"):
		return "job", args.add("stop", valueOf(true))
	case operationOf(name) != "" && !among(name, "type rename"): // Those may as well be about a keyboard or a file.
		return "lookup", args.add("operation", valueOf(operationOf(name)))
	}
	for _, list := range []string{
		"read read_file read_text_file view view_file view_image open_file",
		"write write_file write_to_file create create_file save_file",
		"edit multi_edit edit_file replace str_replace search_replace replace_in_file replace_string_in_file " +
			"multi_replace_string_in_file",
		"apply_patch patch",
		"shell bash exec exec_command shell_command local_shell container.exec run_shell_command run_command " +
			"execute_command execute_bash run_terminal_cmd run_terminal_command run_in_terminal",
		"job bash_output task_output read_bash",
		"grep rg ripgrep grep_search grep_files search search_files search_file_content",
		"glob find find_files file_search glob_file_search",
		"fetch web_fetch fetch_url",
		"update_plan todo_write write_todos update_todos",
		"propose_plan exit_plan_mode",
		"request_user_input ask_user ask_user_question ask_question ask_followup_question question",
		"task agent subagent",
		"skill activate_skill use_skill slash_command",
		"find_tools tool_search search_tools find_tool tool_search_tool_regex tool_search_tool_bm25",
		"diagnostics get_diagnostics get_errors read_lints",
		"lookup lsp language_server code_intelligence",
	} {
		if among(name, list) {
			return strings.Fields(list)[0], nil
		}
	}
	return "", nil
}

// editorCommand picks the tool for a call of Anthropic's text editor, which is three in one.
func editorCommand(args *object) (string, error) {
	switch args.take("command").text() {
	case "view":
		return "read", nil
	case "create":
		return "write", nil
	case "str_replace":
		return "edit", nil
	}
	return "", errors.New("there is no such editor command; use the tools read, write and edit")
}

const (
	fileNames   = "path file_path file filename target_file absolute_path relative_path "
	folderNames = "dir directory folder dir_path directory_path target_directory relative_workspace_path "
	// A search has a limit of its own, and says when it is reached.
	searchLimits = "limit head_limit max_results total_max_matches "
)

// dialectOf returns the dialect of a tool, or of a list in its arguments, such as edit.edits.
func dialectOf(place string) dialect {
	switch place {
	case "read":
		return dialect{
			names: []string{
				fileNames + "paths", "offset start_line start_line_one_indexed line_start from_line start line",
				"limit num_lines line_count max_lines", "end_line end_line_one_indexed_inclusive line_end to_line end",
				"view_range line_range range", "should_read_entire_file",
			},
			harmless: "allow_large detail", usual: "encoding=utf-8 encoding=utf8 command=view", convert: lineRange,
		}
	case "write":
		return dialect{
			names:    []string{fileNames, "content contents file_text file_content text code_content", "append"},
			harmless: "instruction instructions line_count",
			usual: "append=false overwrite=true mode=w mode=write mode=overwrite encoding=utf-8 encoding=utf8 " +
				"create_dirs=true create_directories=true command=create",
			convert: wholeFile,
		}
	case "edit", "edit.edits":
		return dialect{
			names: []string{
				fileNames, "old old_string old_text old_str old_content search find",
				"new new_string new_text new_str new_content replace replacement",
				"all replace_all allow_multiple", "edits replacements changes", "expected_replacements", "diff",
			},
			harmless: "instruction instructions", usual: "command=str_replace", convert: replacements,
		}
	case "apply_patch":
		return dialect{names: []string{"input patch patch_text diff content command"}}
	case "shell":
		return dialect{
			names: []string{
				"command cmd command_line script", "workdir cwd working_directory working_dir " + folderNames,
				"background run_in_background is_background", "timeout timeout_seconds timeout_secs timeout_sec",
				"outside dangerously_disable_sandbox with_escalated_permissions",
				"until wait_for", "timeout_ms", "yield_time_ms", "initial_wait", "sandbox_permissions", "mode",
			},
			harmless: "max_output_tokens prefix_rule requires_approval require_user_approval login goal shell_id",
			usual:    "tty=false shell=bash shell=/bin/bash mode=sync sandbox_permissions=use_default detach=false",
			convert:  commandLine,
		}
	case "job":
		return dialect{
			names: []string{
				"id job job_id bash_id shell_id task_id", "wait timeout delay", "stop kill", "until wait_for pattern",
			},
			harmless: "block", convert: jobWait,
		}
	case "grep":
		return dialect{
			names: []string{
				"pattern regex query search", fileNames + folderNames + "paths",
				"glob include include_pattern file_pattern", "literal fixed_strings -F",
				"ignore_case -i case_insensitive", "files_only -l names_only files_with_matches",
				"context -C context_lines", "after -A after_context", "before -B before_context",
				"case_sensitive", "is_regexp is_regex", "output_mode", "type",
			},
			harmless: searchLimits + "-n line_numbers",
			usual:    "output_mode=content multiline=false -o=false offset=0 no_ignore=false recursive=true -r=true",
			convert:  searchOptions,
		}
	case "glob":
		return dialect{
			names:    []string{"pattern glob glob_pattern file_pattern query", "path paths " + folderNames},
			harmless: searchLimits, usual: "case_sensitive=true respect_git_ignore=true",
		}
	case "diagnostics":
		return dialect{names: []string{fileNames + folderNames + "paths file_paths"}}
	case "lookup":
		return dialect{
			names: []string{
				"operation op action kind method command mode", "name symbol symbol_name identifier query old_name",
				fileNames + folderNames + "file_paths", "line line_number", "new_name to new",
			},
			harmless: searchLimits + "character column col", usual: "include_declaration=true",
			convert: lookupOperation,
		}
	case "fetch":
		// The prompt says what to look for, and the model gets the whole page.
		return dialect{
			names: []string{"url uri urls"}, harmless: "prompt timeout",
			usual: "format=markdown format=text method=GET",
		}
	case "update_plan":
		return dialect{names: []string{"steps plan todos items"}, usual: "merge=false", convert: dropCancelled}
	case "update_plan.steps":
		return dialect{names: []string{"text content step task title description"}, harmless: "id priority active_form"}
	case "propose_plan":
		return dialect{harmless: "allowed_prompts"}
	case "request_user_input", "request_user_input.questions":
		return dialect{
			names:    []string{"question prompt", "choices options", "multiple multi_select allow_multiple"},
			harmless: "id header placeholder", usual: "type=choice type=text", convert: labelChoices,
		}
	case "task":
		return dialect{
			names:    []string{"title description", "prompt task message", "subagent_type agent_type agent"},
			harmless: "model", usual: "run_in_background=false",
		}
	case "run_command_in_current_shell", "create_workspace", "delegate_task_in_new_workspace":
		return dialect{
			names: []string{"summary description title", "command cmd", "working_directory cwd workdir", "task prompt"},
		}
	case "find_tools":
		return dialect{names: []string{"query pattern search keywords q", "limit max_results"}}
	case "skill":
		return dialect{names: []string{"name skill skill_name command", "args arguments"}}
	}
	return dialect{}
}

// synonyms returns the other names of a value in one of our enums.
func synonyms(member string) string {
	switch member {
	case "pending":
		return "todo not_started"
	case "running":
		return "in_progress active"
	case "done":
		return "completed complete finished"
	}
	return ""
}
