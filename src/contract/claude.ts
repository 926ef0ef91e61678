/** The versions of Anthropic's computer tool, newest first. */
export const CLAUDE_TOOLS = ['computer_toolset_20260801', 'computer_20251124', 'computer_20250124'] as const;
export type ClaudeTool = (typeof CLAUDE_TOOLS)[number];

/** 4.6 for `claude-sonnet-4-6`, 3.7 for `claude-3-7-sonnet-20250219`. A name without one counts as the newest. */
export function claudeGeneration(name: string): number {
  const [, major, minor = '0'] = /claude-(?:[a-z]+-)?(\d{1,2})(?:[-.](\d))?(?!\d)/.exec(name) ?? [];
  return major ? Number(`${major}.${minor}`) : Number.POSITIVE_INFINITY;
}
