/**
 * What the server sends. docs/api.md describes it.
 * @typedef {[number, number]} Corner
 * @typedef {Corner[]} Polygon
 * @typedef {[number, number]} Span
 * @typedef {{name: string, polygon: Polygon, sensitivity?: number, armed?: boolean, stay_seconds?: number}} Zone
 * @typedef {{event_id: string, started_at: string, reason: string, excuses?: string}} Mark
 * @typedef {"normal" | "always"} Verdict
 * @typedef {{sensitivity: number, ignore: Polygon[], zones: Zone[]}} Settings
 * @typedef {Settings & {camera: string, worker?: string, state: string, detail?: string, advice?: string, masked?: boolean,
 *   slow?: boolean, cues?: string[], picture_at?: string, period_seconds?: number,
 *   progress: number, history_seconds: number, score: number, alerting: boolean, width: number, height: number,
 *   paused: boolean, snoozed_until?: string, muted_until?: string, muted_text?: string, mute_animals?: boolean, sensitivity_during?: Record<string, number>, dark?: boolean, moved_at?: string,
 *   armed: boolean, away: boolean, unsteady?: boolean, armed_in?: string[], guarding: boolean, arming_text?: string, armed_until?: string,
 *   walk_test: boolean, walk_test_until?: string, learning?: string[],
 *   armed_hours?: string[], armed_zones?: Record<string, string[]>, armed_weeks?: Record<string, Span[][]>, time_zone?: string, weeks_zone?: string,
 *   configured: Partial<Settings> & {armed?: boolean}, revision: string, normal: Mark[], always: Mark[]}} Status
 * @typedef {{camera?: string, summary: string, cause: string, blocking: boolean}} Fault
 * @typedef {{name: string, sent: number, given_up: number, failure?: string, failing_since?: string}} Notifier
 * @typedef {{cameras: Status[], faults: Fault[], notifiers: Notifier[], temporary: boolean, guarded: boolean, setup: boolean, time_zone: string}} Overview
 * @typedef {{name: string, type?: string, given_by?: string, server: string, username?: string, has_password?: boolean, from?: string, to?: string[]}} Defined
 * @typedef {{cameras: Defined[], notifiers: Defined[]}} Setup
 * @typedef {{cols: number, rows: number, traffic: number[], speed: number[], hours: number[] | null, raised: number[], raised_seconds: number}} Habits
 * @typedef {{snapshot?: string, crop?: string, usual?: string, clip?: string}} Evidence
 * @typedef {{camera: string, event_id: string, started_at: string, ended_at?: string, score: number, zones?: string[],
 *   reason: {kind: string, text: string}, evidence?: Evidence, time_zone?: string,
 *   labels?: string[], recording_url?: string, muted?: boolean, walk_test?: boolean, near_miss?: boolean, kept?: boolean, copy_until?: string, seen?: boolean}} Anomaly
 * @typedef {Anomaly & {group: string, group_size: number, unseen: number}} Listed
 * @typedef {{events: Listed[], offset: number, total: number, previous?: string, next?: string}} Page
 * @typedef {{camera: string, events: number, events_a_day: number, hours_watched: number, hours: number, normal: number, always: number,
 *   learning: string[]}} Scorecard
 * @typedef {{step: number, count: number, event_id: string, score: number}} Bar
 * @typedef {{camera: string, bars: Bar[], gaps: {from: string, to: string, state: string}[]}} TimelineRow
 * @typedef {{since: string, until: string, steps: number, rows: TimelineRow[], more_cameras: number}} Timeline
 */

/**
 * A view draws itself from the store. Step, if it lists events, returns the one beside another.
 * @typedef {{node: HTMLElement, draw: () => void, step?: (from: string, by: number) => Promise<string | undefined>}} View
 */

export {};
