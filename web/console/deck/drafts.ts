/** What has been typed and not sent, by the id of its item or campaign, so that looking elsewhere loses nothing. */
export const drafts = new Map<string, string>();
