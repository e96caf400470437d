//! The phrases by which a sentence shows a feature. None may name a project, a person or a product.
//!
//! A phrase is whole words in lower case, without apostrophes, and with a space before `,`, `;` and `:`. `^` is the
//! start of the sentence, and a final `*` any ending. In scripts without spaces, a phrase matches anywhere.

use super::Feature::{self, *};

pub struct Phrases {
    pub feature: Feature,
    /// Separated by `|`.
    pub any_of: &'static str,
}

#[rustfmt::skip]
pub const SENTENCES: &[Phrases] = &[
    Phrases { feature: Contrast, any_of: "\
        instead|rather than|in favor of|in favour of|as opposed to|in place of|, not|but not|; not|en lugar de|\
        en vez de|em vez de|au lieu de|statt|anstatt|anstelle|no longer need|not just|ao invés de|plutôt que|\
        вместо|而不是|而非|代わりに|ではなく|대신" },
    Phrases { feature: Chosen, any_of: "\
        decided|decision|decisions|chose|chosen|opted|went with|go with|going with|settled on|sticking with|\
        stick with|stick to|agreed|adopt*|standardiz*|standardis*|decidimos|decidido|optamos|choisi|entschieden|\
        prefer|preferred|decidí|décidé|решил*|выбрал*|决定|选择|采用|決定|採用|にします|결정|채택|선택|하기로|id rather|i would rather|\
        sticking|lets use|lets do|lets take|i want the|id like the|i would like the|we want the|i want all|\
        id like all|i switched|we switched|we moved to|we migrated|^ use|like to keep|want to keep|lets keep" },
    Phrases { feature: Deliberate, any_of: "\
        deliberate*|intentional*|on purpose|by design|tradeoff*|trade off*|out of scope|good enough|for now|\
        absichtlich|bewusst|a propósito|exprès|намеренно|故意|有意|意図的|あえて|의도" },
    Phrases { feature: Reason, any_of: "\
        because|since|so that|given that|otherwise|to avoid|to prevent|to preserve|to keep|that way|which avoids|\
        avoids|, so|porque|ya que|parce que|weil|— so|потому что|так как|因为|由于|ため|ので|때문|므로|bc|\
        cause its|as it|as they" },
    Phrases { feature: Keep, any_of: "\
        keep|keeping|kept|keeps|stay|stays|staying|preserv*|retain*|maintain|mantener|manter|garder|behalten|\
        оставь*|оставим|保持|保留|維持|そのまま|유지" },
    Phrases { feature: LeftAlone, any_of: "\
        left|leave|leaving|untouched|alone|as is|skip|skipped|skipping|did not touch|didnt touch|not touching|\
        defer*|postpon*|unchanged|no changes to|not change|not changed|out of scope|non goal|跳过|推迟|見送|\
        スキップ|스킵|연기|보류" },
    Phrases { feature: Refused, any_of: "\
        i did not|i didnt|i wont|i will not|i would not|i wouldnt|im not going|i avoided|avoid|avoiding|\
        does not use|doesnt use|not use|not using|reject*|ruled out|not worth|overkill|too brittle|too broad|\
        too risky|wont help|wont work|unnecessary|no need|not needed|不采用|却下|기각|not adding|id skip|wont add|\
        not to spend|do not add|불필요|시기상조" },
    Phrases { feature: Replace, any_of: "\
        replac*|switch*|renam*|migrat*|swap*|move to|moved to|consolidat*|convert*|rewr*|supersed*|deprecat*|改用|改成|\
        改为|替换|切换|置き換|切り替|変更|교체|reuse|combine|unify|change it to|should change|로 변경|전환합니다|전환했|전환하기로" },
    Phrases { feature: Remove, any_of: "\
        remove|removed|removing|drop|dropped|dropping|delete|get rid of|take out|leave it out|删除|移除|去掉|削除|제거|삭제" },
    Phrases { feature: Approach, any_of: "\
        approach|workaround|strategy|the plan|design|the cleanest|cleanest|cleaner|simplest|simpler|safest|safer|\
        the right|the best|best option|the better|the proper|方案|方針|방식|방안" },
    Phrases { feature: Default, any_of: "\
        default|defaults|opt in|opt out|fallback|falls back|fall back|source of truth|canonical|convention*|\
        contract|policy|backward*|compatib*|by default|默认|デフォルト|기본" },
    Phrases { feature: Only, any_of: "\
        only|single|exactly|entirely|directly|explicit*|只|のみ|everything|anything" },
    Phrases { feature: Use, any_of: "\
        use|using|used|uses|via|usa|usar|utilise*|verwende*|nutze*|используй*|使用|使って|使う|사용" },
    Phrases { feature: Propose, any_of: "\
        lets|let us|we should|we shouldnt|should be|should not|shouldnt|should|i think|i suggest|we want|\
        we are going|were going|we will|we can|we need|how about|vamos a|on devrait|lass uns|wir sollten|\
        deberíamos|давай*|我们|应该|しましょう|ましょう|べき|하자|합시다|we are|were not|we do|we dont|we use|\
        we have to|we just|we only|we no longer|im thinking|i feel|we might as well|you should|u should|can we|\
        could we" },
    Phrases { feature: Want, any_of: "\
        i want|id like|i would like|i need|i dont want|we dont want|make it|make sure|ensure|has to|have to|\
        needs to be|must|quiero|quero|je veux|ich will|ich möchte|хочу|нужно|我想|我要|必须|したい|ほしい|해야|\
        i like|id love|id actually|i dont like|i dont need|i dont think|i dont care|im fine|im ok|im okay|its fine|\
        is fine|is ok|can stay|i no longer|dont need|no need|i switched|i decided|needs to|need to be|would like|\
        would love|best workaround|best option|best way|id rather|i would rather|i prefer|id prefer" },
    Phrases { feature: Forbid, any_of: "\
        dont|do not|never|no longer|no more|stop|without|^ no|^ nope|not|nunca|jamais|niemals|nicht|никогда|\
        не надо|不要|别|禁止|ないで|하지 마|말고" },
    Phrases { feature: Standing, any_of: "\
        always|never|from now on|going forward|in future|every time|whenever|as a rule|remember to|remember that|\
        for every|for all|siempre|nunca|sempre|toujours|jamais|immer|niemals|всегда|никогда|总是|永远|始终|一律|以后|今後|常に|\
        必ず|항상|절대|앞으로|every|everywhere|throughout|across the|consistent|consistently|convention*|the pattern|\
        in general|generally|by default|ever|through the|all the time|for any|on any|any time|everytime|\
        if theres any|if there is any|if there are any|if anything" },
    Phrases { feature: Assent, any_of: "\
        ^ yes|^ yeah|^ yep|^ yup|^ ok|^ okay|^ sure|^ alright|^ agreed|^ right|^ do|go ahead|sounds good|^ sim|\
        ^ oui|^ ja|^ sí|^ да|好的|可以|はい|^ 네|좋아" },
    Phrases { feature: Chore, any_of: "\
        commit|commits|committing|push|pushing|a pr|the pr|draft pr|pull request|merge|rebase|ship it|提交|\
        コミット|커밋|푸시|머지|open pr|create pr|open mr" },
    Phrases { feature: Errand, any_of: "\
        checkout|check out|pull the latest|pull latest|worktree|status|clean up|cleanup|try again|keep going|\
        continue|monitor*|run it|run the|rerun|restart|pr|prs|branch|staging|resolve by|dispatch*|go back to main|\
        double check|take a look|have a look|can you confirm|^ spawn" },
    Phrases { feature: Inquire, any_of: "\
        review|explain|check|take a look|look at|look into|investigate|tell me|show me|what|why|how|where|analy*|\
        summar*|thoughts|审查|解释|为什么|確認|説明|리뷰|설명" },
    Phrases { feature: Inspect, any_of: "\
        let me check|let me look|let me read|let me see|let me verify|let me run|let me find|let me search|\
        let me start|let me first|let me examine|let me explore|let me also check|let me confirm|let me understand|\
        let me try|let me test|let me get|ill check|ill look|ill read|ill inspect|ill verify|ill run|ill start|\
        ill first|ill explore|ill search|ill review|ill examine|ill confirm|ill trace|checking|looking|reading|\
        inspecting|verifying|running|rerunning|re running|tracing|scanning|searching|reviewing|waiting|polling|\
        pulling|fetching|comparing|confirming|loading|let me review|let me inspect|let me trace|let me now|\
        ill perform|ill pull|ill report|ill wait|ill rerun|ill re run|ill re check|launching|doing one|doing a|\
        确认一下|看看|確認します|확인합니다|확인하겠|going to check|going to look|going to inspect|going to verify|\
        going to run|will verify" },
    Phrases { feature: Step, any_of: "\
        let me|^ now|^ next|^ first|^ then|now ill|now i|接下来|次に|이제" },
    Phrases { feature: Intent, any_of: "\
        ill|i will|im going to|i am going to|im adding|im making|im changing|im updating|im implementing|\
        im editing|im switching|im keeping|im treating|im moving|im removing|im replacing|im using|im leaving|\
        im tightening|im aligning|im patching|well use|하겠습니다" },
    Phrases { feature: NowBehaves, any_of: "\
        now uses|now use|now only|now treats|now returns|now defaults|now goes|now has|now points|now runs|is now|\
        are now|it now|no longer|now" },
    Phrases { feature: Former, any_of: "\
        ^ before :|^ previously|^ old :|^ was :|the old code|^ currently|^ today|^ problem :" },
    Phrases { feature: Did, any_of: "\
        i added|i changed|i used|i made|i moved|i kept|i removed|i replaced|i switched|i updated|i implemented|\
        ^ added|^ changed|^ updated|^ implemented|^ created|^ fixed|^ done|i fixed|ive added|ive updated|\
        ive created|ive fixed|is fixed|are fixed|resolved|addressed|completed|^ removed|^ replaced|^ renamed|\
        ^ committed|^ pushed|^ merged|^ opened|^ applied|^ converted|^ extracted|^ rewrote|^ moved|^ commit :|\
        and pushed|: added|: removed|: updated|: replaced|: fixed|bug fix|pr created|pr opened|ive removed|\
        ive implemented|i pushed|i committed|i opened|^ merge commit|are now|^ closed|^ verified|^ confirmed|fixed|\
        已完成|已修复|完了|修正しました|— added|— removed|— updated|— replaced|— fixed|ive successfully|i successfully|\
        ^ successfully|been successfully|완료했|완료됨|완료되었|no longer fail*" },
    Phrases { feature: Verified, any_of: "\
        pass|passes|passed|passing|green|clean|cleanly|verified|succeeded|succeeds|works|looks good|no issues|\
        no findings|no regressions|correctly|✅|✓|通过|成功|통과|성공" },
    Phrases { feature: Hedge, any_of: "\
        might|may|could|probably|likely|perhaps|seems|appears|either|option|options|alternatively|if you|would be|\
        可能|かもしれ|^ if|^ unless|i suspect|i guess|maybe|seems like" },
    Phrases { feature: Recommend, any_of: "\
        i recommend|id recommend|recommendation|recommended|i would|id|suggest*|worth|consider|建议|おすすめ|권장|\
        추천" },
    Phrases { feature: Remaining, any_of: "\
        still need*|still open|still pending|still missing|still has|still to|still fail*|not yet|left to do|\
        outstanding|unfinished|incomplete|not done|not implemented|todo|todos|to do :|pending|unresolved|\
        open question*|open item*|pendiente*|falta|noch offen|noch nicht|not addressed|still stands|left out|\
        not finished|stale until|not fixed|not wired|not started|deferred|remains open|remain open|remains to|\
        what remains|^ remaining|yet to|remaining work|remaining issue*|remaining item*|remaining task*|\
        remaining step*|remaining fail*|remaining gap*|remaining :|the only remaining|one remaining|reste à|\
        осталось|ещё не|еще не|还没|尚未|还需|待办|剩余|未完|残り|まだ|아직|남은|남아|미완|be a follow up|\
        as a follow up|as follow up|for a follow up|in a follow up|follow up work|follow ups|followups|\
        follow up task*|follow up item*|unaddressed" },
    Phrases { feature: Still, any_of: "\
        still|ainda|toujours pas|remains|remain|yet|remaining|todavía|仍|여전히" },
    Phrases { feature: Next, any_of: "\
        next step*|next :|next up|whats next|next action|next thing|siguiente paso|the next best|the next task|\
        próximo paso|próximo passo|prochaine étape|nächste schritte|nächster schritt|следующий шаг|下一步|\
        次のステップ|次は|다음 단계|next sensible step|next logical step|next move|next ready" },
    Phrases { feature: Offer, any_of: "\
        want me to|would you like|should i|shall i|do you want|if you want|if youd like|if you like|let me know|\
        i can|say the word|happy to|quieres que|soll ich|voulez vous|хотите|需要我|要我|ますか|까요" },
    Phrases { feature: Needed, any_of: "\
        needs|need to|needs to|need a|must be|should be|has to be|requires|required|before merg*|before you|\
        before releas*|需要|必要|필요|needs rebase" },
    Phrases { feature: YourMove, any_of: "\
        youll need|you need to|you will need|you should|you can now|you must|you may want|youll want|please|\
        your call|up to you|on your side|ready for|ready to|merge ready|^ re run|^ rerun|^ restart|^ run|^ try|\
        ^ deploy|when ready|when youre ready|your turn|for you to|all yours|once you|once youve|after you|请|\
        ください|하세요|주세요|mergeable" },
    Phrases { feature: Unverified, any_of: "\
        could not|couldnt|did not run|didnt run|not run|not tested|untested|unverified|not verified|havent|\
        have not|hasnt|has not|wasnt able|was not able|unable to|not covered|no coverage|gap|gaps|no test cover*|\
        no tests cover*|no tests for|no test for|无法|未测试|できません|불가|i did not|i didnt" },
    Phrases { feature: Blocked, any_of: "\
        blocked|blocker*|waiting on|waiting for|waits on|cant proceed|cannot proceed|cant continue|\
        permission denied|no access|conflicting|awaiting|bloqueado|blockiert|merge conflict*|has conflicts|\
        needs rebase|needs a rebase|bloqué|заблокирован*|阻塞|ブロック|차단|대기|conflict resolution" },
    Phrases { feature: Defect, any_of: "\
        bug|bugs|broken|breaks|fail|fails|failing|failure|failures|regress*|crash*|leak*|race|deadlock*|panic*|\
        incorrect*|wrong|flaky|silently|mismatch*|missing|vulnerab*|falla|erreur|fehler|regression|incorrectly|\
        overstat*|misleading|bypass*|never fires|ignored|unbounded|stale|unsafe|inconsisten*|ошибк*|错误|失败|崩溃|\
        不具合|バグ|失敗|버그|실패|오류" },
    Phrases { feature: Severity, any_of: "\
        ^ high :|^ medium :|^ low :|^ critical :|^ major :|^ minor :|^ important :|^ nit :|^ blocker :|^ p0|^ p1|\
        ^ p2|^ p3|^ bug :|^ blocker 1|^ blocker 2|severity :|high severity|medium severity|^ high —|^ medium —|\
        ^ low —|^ critical —|^ major —|^ minor —|^ important —|^ nit —|^ blocker —" },
    Phrases { feature: Minor, any_of: "\
        ^ low|^ minor|^ nit|^ p3|low severity" },
    Phrases { feature: Caveat, any_of: "\
        caveat*|risk|risks|^ note|one note|one thing|heads up|known issue*|limitation*|concern*|however|^ but|注意|\
        주의|참고" },
    Phrases { feature: Uncommitted, any_of: "\
        uncommitted|not committed|unstaged|not pushed|unpushed|not merged|unmerged|not yet committed|\
        commits are local|local only|nothing is pushed|still dirty|still a draft|still draft|未提交|미커밋" },
    Phrases { feature: Later, any_of: "\
        later|future|eventually|separate pr|separately|tomorrow|once|until|after that|以后|後で|나중|follow up*|\
        followup*|deferred|postponed|out of scope" },
    Phrases { feature: Nothing, any_of: "\
        nothing|none|no remaining|no open|no blocker*|no blocking|no further|no action|no other|no bugs|no new|\
        not a bug|not an issue|not a blocker|non blocking|0 fail*|no fail*|didnt find|did not find|dont see|\
        no files were|not wrong|not related|no change*|no regression|docs only|documentation only|only change|无需|\
        問題ありません|없습니다|non actionable|없음" },
    Phrases { feature: Cause, any_of: "\
        root cause|the cause|caused by|turns out|turned out|the problem is|the problem was|the issue is|\
        the issue was|the bug is|the bug was|the reason|the culprit|happens because|fails because|failed because|\
        which is why|explains why|gotcha|la causa|la cause|ursache|i see the issue|found the issue|\
        occurred because|^ lesson :|the lesson|lesson learned|lessons learned|причина|原因|根因|원인" },
    Phrases { feature: Constraint, any_of: "\
        forbid*|prohibit*|not allowed|is protected|branch protection|does not support|doesnt support|only supports|\
        not supported|requires both|no longer support*|was removed in|保护|禁止されて|보호 규칙|보호 정책|only works|only runs" },
    Phrases { feature: Rule, any_of: "\
        ^ always|^ never|, always|, never|: always|: never|and always|and never|but always|but never|also always|\
        also never|please always|please never|should always|should never|must always|must never|we always use|\
        we never use|we dont use|dont ever|do not ever|from now on|from here on|going forward|in future|\
        in the future ,|^ in the future|as a rule|^ remember to|^ remember that|^ remember :|^ rule :|^ siempre|\
        ^ nunca|a partir de ahora|^ sempre|de agora em diante|^ toujours|^ ne jamais|^ immer|^ niemals|ab jetzt|\
        ab sofort|désormais|^ всегда|^ никогда|永远不要|始终使用|总是使用|一律|以后都|以后不要|从现在开始|今後は|\
        常に|必ず|항상|절대|앞으로는|, ever|every time you|whenever you" },
    Phrases { feature: Prohibits, any_of: "\
        ^ dont|^ do not|^ stop|to stop|^ avoid|^ quit|we dont|we do not|we shouldnt|we should not|you shouldnt|\
        you should not|must not|mustnt|i dont want|^ no more|no uses|não use|^ nutze keine|ne pas|не используй|\
        не трогай|不要|禁止|ないで|하지 마" },
    Phrases { feature: Manner, any_of: "\
        before you commit|before committing|before you push|before pushing|before each|before every|after each|\
        after every|as you go|when necessary|when needed|in the meantime|along the way|ask me before|ask before|\
        ask first|test first|tests first|one at a time|meaningful commits|individual commits|small commits|\
        atomic commits" },
    Phrases { feature: TaskLimit, any_of: "\
        yet|for now|this time|right now|just yet|for this|in this task|read only|edit files|edit any|modify any|\
        modify files|change anything|any changes|any code|dont commit|do not commit|dont push|do not push|\
        do not run|dont implement|do not implement|^ stop here|^ stop there|this one|that one|edit or run|\
        run tests" },
    Phrases { feature: Corrects, any_of: "\
        i meant|i said|i told you|i asked|^ no ,|^ nope|^ no just|^ no i|^ no we|^ no its|^ no use|thats not|\
        thats wrong|is not the|not what|you called|you forgot|you missed|change it back|不对|違う|아니|^ actually" },
    Phrases { feature: Retracts, any_of: "\
        changed my mind|change my mind|on second thought*|scratch that|forget that|forget about|算了|やっぱり" },
    Phrases { feature: Reminder, any_of: "\
        ^ todo :|^ to do :|^ fixme :|remind me|note to self|^ for later :|^ later :|recuérdame|erinnere mich|\
        напомни|提醒我" },
    Phrases { feature: NoRule, any_of: "\
        never mind|never seen|never heard|never did|never got|never happen*|always failing|always been|might|maybe|\
        dont know|dont understand|dont see|dont worry|dont think|dont remember|no idea|no problem|no worries|\
        no thanks|no wait|never actually|never really|never even|so we dont|that we dont|if we dont|\
        so that we dont|not sure|i noticed|oh no" },
    Phrases { feature: Task, any_of: "\
        implement|add|fix|create|build|write|refactor|update|change|remove|delete|rename|replace|make|migrate|move|\
        convert|support|set up|setup|upgrade|bump|improve|rewrite|port|extract|split|integrate|optimize|optimise|\
        enable|disable|switch|clean up|simplify|debug|resolve|address|finish|execute|apply|document|implementa*|\
        agrega|arregla|corrige|crea|adicione|corrija|crie|ajoute*|behebe|erstelle|implementiere|añade|füge|добавь*|\
        исправь*|сделай*|реализуй*|实现|添加|增加|修复|修改|创建|重构|删除|実装|追加|修正|作成|구현|추가|수정|만들" },
    Phrases { feature: NamesPlan, any_of: "\
        plan|spec|specification|计划|計画|계획" },
    Phrases { feature: NamesFindings, any_of: "\
        finding*|issues|comments|feedback|review|them|these|those|all of|both|critical|high|medium|p0|p1|p2|问题|\
        指摘|리뷰|the rest" },
    Phrases { feature: Resume, any_of: "\
        ^ continue|, continue|^ lets continue|^ resume|^ carry on|^ go on|^ keep going|^ pick up|where we left off|\
        where you left off|^ proceed|^ continua|^ weiter|^ mach weiter|^ continúa|^ продолж*|继续|続けて|続き|계속" },
    Phrases { feature: Courtesy, any_of: "\
        thanks|thank you|thx|^ hi|^ hello|^ hey|^ great|^ nice|^ perfect|^ cool|stop here|gracias|obrigado|merci|\
        danke|спасибо|谢谢|你好|ありがとう|감사|^ excellent|^ awesome|^ good|^ sorry" },
    Phrases { feature: Wonders, any_of: "\
        ^ what|^ whats|^ why|^ how|^ where|^ wheres|^ when|^ which|^ who|^ is|^ are|^ does|^ did|^ do we|^ do i|\
        ^ do you|^ should|^ explain|^ review|^ tell me|^ show me|^ pourquoi|^ comment est|^ warum|^ wie|^ qué|\
        ^ cómo|^ por qué|^ почему|^ как|为什么|什么|怎么|如何|なぜ|とは|무엇|어떻게|that mean|do you think|do we think|^ anything|\
        ^ any idea|^ has|^ will this|^ will that|^ would it|^ shouldnt|^ isnt|^ arent|^ doesnt|^ confirm|\
        ^ first one question|^ question :" },
    Phrases { feature: Polite, any_of: "\
        can you|can u|could you|would you|can we|could we|please|pls|why dont we" },
    Phrases { feature: Request, any_of: "\
        can you|could you|would you|can u|help me|your help|^ add|^ create|^ write|^ fix|^ update|^ implement|\
        ^ spawn|^ run|^ finally|lets fix|lets add|lets update|can we add|we can add" },
    Phrases { feature: Personal, any_of: "\
        i|im|id|ive|we|were|lets|you|u|our|my|me|please" },
    Phrases { feature: RefersBack, any_of: "\
        ^ that|^ this|^ it|^ its|^ so|^ instead|^ these|^ those|^ they|^ but|^ otherwise|^ then|^ both|^ which|\
        ^ thats|^ if so|^ if not|^ in that case" },
    Phrases { feature: Points, any_of: "\
        it|that|this|them|these|those|there|the former|the latter|the other|the later|the first one|the second one|\
        the last one" },
    Phrases { feature: Credentials, any_of: "\
        you|your|credential*|api key|password|passphrase|approval|approve|permission*|access|sign in|log in|login|\
        maintainer*|admin*|授权|权限|承認|権限|승인|권한" },
    Phrases { feature: Remedy, any_of: "\
        the fix|^ fix :|fix is|fix was|^ solution :|the solution|key change|key insight|clean fix|safer fix|\
        right fix|la solution|la solución|a solução|die lösung|решение|解决方案|対策|해결책|key point|the change :|\
        ^ after :" },
    Phrases { feature: Concedes, any_of: "\
        youre right|you are right|youre absolutely right|good call|good point|good catch|good idea|fair point|\
        makes sense|^ understood|^ got it|^ agreed|right choice|^ yep|^ youre correct|tu as raison|du hast recht|\
        tienes razón|tem razão|ты прав|вы правы|你说得对|明白了|おっしゃる通り|承知しました|맞습니다|알겠습니다|\
        you were right|i agree|your direction|as you asked|as requested|you asked for" },
    Phrases { feature: Testing, any_of: "\
        test|tests|assert*|coverage|测试|テスト|테스트" },
    Phrases { feature: Trivia, any_of: "\
        lint|linter|linting|import|imports|docstring*|comment|comments|typo*|formatting|variable|variables|\
        assertion*|mock|mocks|wording|bullet*|replied|type errors|unused|cleaner implementation|identifier|syntax|\
        section" },
    Phrases { feature: LeadIn, any_of: "\
        ^ heres|^ here is|^ here are|^ summary|^ in summary|^ what changed|^ changes made|^ now i have|\
        ^ i now have|^ to summarize|: heres|, heres|applied the review" },
    Phrases { feature: Aside, any_of: "\
        pre existing|preexisting|unrelated|not my changes|no relacionado|sans rapport|无关|無関係|무관|untracked|\
        unstaged|dirty|working tree|worktree|main checkout|sandbox" },
    Phrases { feature: CalledWork, any_of: "\
        ^ todo :|^ to do :|^ fixme :|^ next :|^ next step :|^ follow up :|^ remaining :|^ still open :|\
        ^ open question :|^ blocked :|^ known issue :" },
    Phrases { feature: CalledDecision, any_of: "\
        ^ decision :|^ decided :|^ design decision :|i chose|i decided|ive decided|we decided|i went with|i opted" },
    Phrases { feature: Changed, any_of: "\
        ^ made|^ built|^ rewrote|^ wrote|^ split|i made|i built|i rewrote|i wrote|is fixed|are fixed|by adding|\
        by replacing|by using|by changing|by removing|添加|修复|改为|追加|修正|変更|추가했|수정했|변경했|— 추가|: 수정|: 추가|구현했|제거했" },
    Phrases { feature: Routine, any_of: "\
        committed|pushed|commit :|new commits|pr|pull request|lint|linter|linters|linting|build passes|builds|\
        compiles|ci|verification|verified|confirmed|checked|ran|rebased|spawned|opened|merged|landed|reviewed|\
        posted|replied|all done|all green|type checking|typecheck|커밋|푸시|コミット|提交|amended|signed" },
    Phrases { feature: Docs, any_of: "\
        readme|readme.md|docs|doc|documentation|documented|documents|changelog|changelog.md|release notes" },
    Phrases { feature: Declines, any_of: "\
        dont need|do not need|no need|not needed|dont want|do not want|dont like|i dislike|dont think we need|\
        dont think we should|dont care|dont support|dont have to|not helpful|didnt find|didnt like|not sure i like|\
        not a fan|no longer|anymore|too much|too many|too specific|too complex|too complicated|too long|\
        too verbose|overkill|awkward|confusing|misleading|not the right|not the appropriate|not appropriate|to not|\
        not ready to|unnecessary|were not|we are not|no quiero|não quero|je ne veux pas|will nicht|не нужно|不需要|不用|\
        いらない|不要です|필요 없|불필요|it shouldnt|that shouldnt|this shouldnt|it should not|that should not|this should not|\
        should not be" },
    Phrases { feature: Must, any_of: "\
        must|have to|has to|needs to|need to be|should|the only way|make sure|ensure|is required|debe|deve|doit|\
        muss|должен|должна|必须|应该|べき|해야|needs a|needs an" },
    Phrases { feature: Naming, any_of: "\
        call it|calling it|called it|call ours|call them|name it|rename|just say|should say|not say|dont say|\
        of saying|spell|uppercase|lowercase|lowercased|capitaliz*" },
    Phrases { feature: Adds, any_of: "\
        should add|should also add|lets add|lets also add|can add|to add|also add|we add|should link|also link|\
        to link|could also|should explain|should mention|lets write|lets create|to create|to setup|to set up|\
        should have a|lets fix|to fix|lets do this|lets do that|your help|help me|help to|we could add|could add|\
        ^ add|^ update|^ also update|^ write|^ create" },
    Phrases { feature: Unsure, any_of: "\
        maybe|perhaps|i suspect|seems like|it seems|i thought|i guess|i wonder|wondering|i imagine|i feel like|\
        are you sure|i assume|i suppose|somehow|should work|should have been|should already|lets say i|lets say we|\
        lets say you|i think you" },
    Phrases { feature: Undo, any_of: "\
        revert|undo|roll back|rollback|change it back|put it back|撤销|元に戻|되돌" },
    Phrases { feature: Upkeep, any_of: "\
        lint|linter|linters|linting|type errors|type checking|typo|typos|formatting|ci failed|ci fails|\
        ci is failing|merge conflict*|fix the tests|tests fail*|failing tests|update these tests|update the tests|\
        tests are failing|amend|cleanup|cleanups|nit|nits|nitpick*|code quality|log message|error message|unused" },
    Phrases { feature: Disowns, any_of: "\
        wrong chat|wrong window|wrong session|wrong terminal|wrong tab|ignore the last message|ignore my last|\
        ignore that message|ignore the previous message|disregard that|disregard my last" },
];

/// These are looked for in headings, and count for the lines below.
#[rustfmt::skip]
pub const HEADINGS: &[Phrases] = &[
    Phrases { feature: UnderDecisions, any_of: "\
        decision*|approach|solution|design|fix|rationale|principles|constraints|strategy|tradeoff*|trade off*|\
        assumptions|non goals|out of scope|why|not change|not changed|skipped|by design|intentionally|chosen|决定|\
        方案|方針|결정" },
    Phrases { feature: UnderOpen, any_of: "\
        next|remaining|todo*|to do|open|follow up*|outstanding|pending|not done|still|left|gaps|missing|known|\
        caveats|limitations|risks|blockers|for you|your call|not yet|deferred|questions|下一步|待办|残|다음|남은" },
    Phrases { feature: UnderFindings, any_of: "\
        finding*|issues|bugs|problems|concerns|critical|high|medium|important|recommend*|问题|問題|문제" },
    Phrases { feature: UnderChecks, any_of: "\
        verif*|validat*|test*|checks|results|usage|example*|files|strengths|good|验证|検証|검증" },
    Phrases { feature: UnderChanges, any_of: "\
        change*|summary|done|fixed|implemented|what i did|added|变更|変更|변경" },
];
